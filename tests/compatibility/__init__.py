"""Tests that what worked with the last release still works.

They know nothing of gitmem's modules, so that they hold through any refactoring: they use the names that `gitmem`
exports, the click group `gitmem.cli.app.cli`, and the `git mem` program.
"""
