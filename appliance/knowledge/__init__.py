"""The immutable snapshot of a site's documents, and its search."""
