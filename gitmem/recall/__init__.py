"""Ranking memories for a task, and packing them into a token budget."""
