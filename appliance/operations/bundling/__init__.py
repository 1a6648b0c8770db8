"""The one file that is carried to a server with no network."""
