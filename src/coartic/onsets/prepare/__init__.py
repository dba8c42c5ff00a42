"""Stage 1: from a corpus to pairs of words whose tokens are aligned."""
