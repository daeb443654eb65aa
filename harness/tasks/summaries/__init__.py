"""Summaries: code checks what was made up, and a judge may be asked what was misread."""
