"""Studies: one table released under many settings, to see what each setting buys."""
