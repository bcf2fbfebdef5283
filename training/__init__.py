"""The recipes that rebuild the shipped models. See docs/models.md."""
