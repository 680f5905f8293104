"""Guards for the rules of real projects, with their later commits replayed."""
