"""Fits the description layer to a catalogue of the user's, and keeps the library in step with it."""
