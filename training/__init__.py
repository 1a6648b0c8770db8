"""The recipe of the deltas that tune the `compact` encoders. See docs/quality.md."""
