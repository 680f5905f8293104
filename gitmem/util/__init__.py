"""Plumbing that knows nothing of git or of memories. Each kind exists once, here."""
