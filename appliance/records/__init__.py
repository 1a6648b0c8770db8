"""Conversations, cases and audit in SQL: what cannot be rebuilt."""
