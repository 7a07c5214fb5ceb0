"""The one training loop, with its batching, losses and checkpoints."""
