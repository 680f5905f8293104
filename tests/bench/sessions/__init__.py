"""What the extraction rules propose, against model-labelled sessions."""
