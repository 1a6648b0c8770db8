"""One turn of a conversation: decide, then commit."""
