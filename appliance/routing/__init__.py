"""Decides what a message is about and what to do with it."""
