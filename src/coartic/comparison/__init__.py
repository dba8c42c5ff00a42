"""Velocity-threshold onsets beside minimal-pair onsets."""
