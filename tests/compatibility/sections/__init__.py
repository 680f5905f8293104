"""The collectors of the public surface. Each takes a `World` to work in, and returns one section as plain data."""
