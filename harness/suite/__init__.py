"""A suite: cases, answer key, catalog, settings and prompt. It is data, and can run nothing."""
