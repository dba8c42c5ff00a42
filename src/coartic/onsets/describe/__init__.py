"""Stage 5: tables, figures and words."""
