"""Finding what a session taught: by rules, or through the user's own agent."""
