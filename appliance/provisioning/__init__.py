"""Downloads and converts models, and lays out new sites."""
