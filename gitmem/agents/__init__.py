"""The front end for coding agents: their hooks, settings, transcripts and rule files."""
