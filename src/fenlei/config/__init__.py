"""The typed schema of params.yaml, its defaults and the presets."""
