"""The arithmetics in which one formula is evaluated."""
