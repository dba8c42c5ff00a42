"""Tables that analyses make, and that are read or written again as files."""
