"""From raw scores to decisions, metrics and plots."""
