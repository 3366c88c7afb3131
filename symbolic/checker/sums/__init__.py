"""What is trusted to check a proof about sums. It imports no search."""
