"""Rule mining on tables whose cells are sets of values."""
