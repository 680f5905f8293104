"""Memory as one self-contained HTML page."""
