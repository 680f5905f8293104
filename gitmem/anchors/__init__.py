"""Recording code as evidence, and judging later whether that code is still the same. It knows nothing of branches."""
