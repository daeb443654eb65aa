"""Masking personal data in messages.

An order must survive whole, so what could as well be goods, a size or an amount is masked only beside words that
say what it is. Every repeat in a pattern is bounded, which keeps the time linear.
"""
