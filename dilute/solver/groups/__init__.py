"""Choosing the groups, whose widened quasi-identifiers are the floor of the cell search."""
