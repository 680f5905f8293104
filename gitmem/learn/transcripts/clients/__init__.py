"""One reader for each format. Each passes what it finds to a `Recorder`, and ignores what it does not know."""
