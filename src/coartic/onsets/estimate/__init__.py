"""Stage 3: where a difference begins, which is before it is detected. See docs/model.md."""
