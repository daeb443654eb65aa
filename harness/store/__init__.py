"""The run folder: what was asked, every raw reply, and the grades."""
