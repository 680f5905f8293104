"""Every operation, once. `Repository` is the public entry point; the other modules implement it."""
