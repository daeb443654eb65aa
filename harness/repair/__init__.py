"""Getting a model's answer out of its reply, without inventing, finishing or altering a value."""

from harness.repair.extraction import Extracted, Found, extract, find_answer
from harness.repair.parser import Unreadable
from harness.repair.prose import unexplained
from harness.repair.reasoning import without_reasoning

__all__ = ["Extracted", "Found", "Unreadable", "extract", "find_answer", "unexplained", "without_reasoning"]
