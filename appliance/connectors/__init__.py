"""Calls to systems inside the bank's network."""
