"""Comparing the levels of a column: groups of speakers, or conditions."""
