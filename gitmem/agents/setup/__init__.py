"""Registering gitmem in the project settings of coding agents, and taking it out again."""
