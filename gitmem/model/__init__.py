"""Pure data: records, their encoding and validation, and folding them into memories."""
