"""Who defines, imports and uses what."""
