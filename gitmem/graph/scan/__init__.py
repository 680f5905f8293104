"""Reading one file into facts. Only this package needs a parser, and it loads when a file is new to the cache."""
