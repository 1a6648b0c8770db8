"""Validated configuration of a site."""
