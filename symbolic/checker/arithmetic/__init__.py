"""Terms, and exact and interval arithmetic on them."""
