"""Changing a suite: disputes, additions and redactions, the approval that each needs, and the ledger."""
