"""Tokens from long, unlabelled recordings and a list of prompts."""
