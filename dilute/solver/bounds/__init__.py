"""Proved upper bounds on the objective."""
