"""Messages written from their meaning, so that the key is right by construction, and a search among them."""
