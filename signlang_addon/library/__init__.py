"""Clips and lexicons on disk: opening, remembering and changing them."""
