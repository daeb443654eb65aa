"""An exam for a language model, and an exam for the exam."""

__version__ = "0.1.0"
