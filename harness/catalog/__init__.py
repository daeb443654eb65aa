"""The shop's goods: loading them from a table, and the words, units and options that describe them."""
