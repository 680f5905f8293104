"""Keeping the local ref, the fetched refs and the remotes in step, and the hooks that trigger it."""
