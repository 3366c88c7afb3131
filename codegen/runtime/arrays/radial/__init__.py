"""A smoothing kernel's functions and gradients, as programs of a framework's own operations."""
