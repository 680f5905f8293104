"""The only layer that runs git or imports pygit2."""
