"""From a raw export to the table that is released: roles, bins, pooling and advice."""
