"""Summaries: code checks figures and quotations, and a judge may be asked what was misread."""
