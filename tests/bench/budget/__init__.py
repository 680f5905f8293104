"""Whether `context` keeps to its budget, as real tokenizers count."""
