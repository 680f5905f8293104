"""Setting a clone up, exchanging memory with its remotes, and checking its health."""
