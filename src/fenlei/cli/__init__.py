"""Arguments in, library call, result out."""
