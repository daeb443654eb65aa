"""Getting a model's answer out of its reply, without inventing, finishing or altering a value."""

from harness.repair.extraction import Extracted, Unreadable, extract, without_reasoning

__all__ = ["Extracted", "Unreadable", "extract", "without_reasoning"]
