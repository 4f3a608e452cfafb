"""Detectors taught from examples, by the key-event method."""

TABLE_SUFFIXES = (".txt", ".csv", ".tsv")
"""Of files that hold labels."""
