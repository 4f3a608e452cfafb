"""Answers that are about the library, a file or a query, rather than hits."""
