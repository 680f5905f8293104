"""What happens in a coding agent's live session, and the setup that makes it happen."""
