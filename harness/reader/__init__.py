"""Reading a customer's words against a catalog: a strict grammar that can prove, and a lenient reader that suspects."""
