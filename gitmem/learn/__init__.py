"""Turning the transcripts of agents' sessions into proposals."""
