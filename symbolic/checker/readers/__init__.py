"""From what a user typed to the problem that the checker is given."""
