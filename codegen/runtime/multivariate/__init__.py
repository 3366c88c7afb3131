"""The functions of a joint or a summed potential, which work on whole rows."""
