"""The onset paper's own classifier and procedure."""
