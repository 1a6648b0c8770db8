"""Chooses the sources of an answer and words the reply."""
