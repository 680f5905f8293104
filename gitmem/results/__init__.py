"""What the library returns. Field names are also the keys of `--json` output; later releases only add fields."""
