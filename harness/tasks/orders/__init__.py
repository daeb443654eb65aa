"""The orders task: chat messages into order lines against a catalog."""
