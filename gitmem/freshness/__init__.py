"""Which records apply to a checkout, and whether their evidence still holds."""
