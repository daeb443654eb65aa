"""Classification, exact short answers, retrieval, and JSON answers of several fields."""
