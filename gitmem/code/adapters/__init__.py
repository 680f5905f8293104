"""One module for each language, which defines ADAPTER. See docs/adding-a-language.md."""
