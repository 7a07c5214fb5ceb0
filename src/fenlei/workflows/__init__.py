"""What the commands do, from a user's file to a result. `fenlei` exports each under its command's name."""
