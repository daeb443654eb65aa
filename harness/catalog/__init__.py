"""The shop's goods: loading them from a table, and finding them in a customer's words."""
