"""Stage 2: when a classifier can first tell the words apart."""
