"""The Model Context Protocol server. The SDK is slow to import, so only `git mem mcp` loads this package."""
