"""Detectors taught from examples, by the key-event method."""
