"""Signs: their entries, written descriptions, trimming and look-up."""
