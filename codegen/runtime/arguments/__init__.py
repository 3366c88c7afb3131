"""From what users pass to checked arrays, and from results back."""
