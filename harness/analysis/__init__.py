"""Everything after the save: grading, attribution, the verdict and comparisons. It calls no model."""
