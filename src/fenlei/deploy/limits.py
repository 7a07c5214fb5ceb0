"""What the server accepts. The first three are defaults."""

BODY_BYTES = 2_000_000
REQUEST_TEXTS = 256
QUEUED_TEXTS = 1024
DIALOGUE_TURNS = 200
EXPLAINED_CHARACTERS = 10_000  # an explanation scores some hundred variants of its text
