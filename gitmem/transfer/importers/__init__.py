"""Reading what other tools remember: rule files, decision records, memory stores and the commit log."""
