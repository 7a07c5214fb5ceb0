"""A user's file: its format gives a grid, a header makes it a sheet, and columns get roles."""
