"""Turns the corpus folder into a snapshot."""
