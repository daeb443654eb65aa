"""The HTML pages: that of a run, and that of a comparison."""
