"""Where a difference begins, which is earlier than where it is detected. See docs/model.md."""
