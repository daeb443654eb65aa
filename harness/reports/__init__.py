"""Reports. They format one computed summary, and work nothing out themselves."""
