"""One network a file, and the table from names to models."""
