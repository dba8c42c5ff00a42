"""Figures of an onset result."""
