"""Every operation on memory, once. `Repository` and `Backend` call these, and nothing here prints."""
