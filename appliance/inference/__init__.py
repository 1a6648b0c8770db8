"""The local models."""
