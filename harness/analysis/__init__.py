"""From graded attempts to figures, a verdict, and comparisons between runs."""
