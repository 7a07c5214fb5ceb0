"""Reading corpora into one table of examples, and splitting it."""
