"""Elementary and special functions, remainders and solvers, in every arithmetic."""
