"""Whether cost follows the change, and not the age of the repository."""
