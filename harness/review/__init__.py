"""Closing the loop: disputes, the one gate for every change to a suite, and the ledger."""
