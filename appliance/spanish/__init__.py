"""Mexican Spanish as tellers and policies write it."""
