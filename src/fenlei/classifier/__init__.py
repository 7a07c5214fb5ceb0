"""A trained model as users hold it."""
