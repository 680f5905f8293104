"""What `learn` proposes from real sessions, as a model judges it."""
