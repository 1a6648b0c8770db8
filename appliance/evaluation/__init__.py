"""Scores and calibrates the assistant on labelled cases."""
