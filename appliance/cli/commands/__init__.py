"""One module per command; each exposes `command` and imports its work lazily."""
