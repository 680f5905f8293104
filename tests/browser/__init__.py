"""The page of `git mem browse` in real Chromium: its tests, its screenshot and its measurements."""
