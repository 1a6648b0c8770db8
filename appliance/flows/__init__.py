"""Procedures: defined in TOML, and run by a pure state machine."""
