"""Export, distillation and the server."""
