"""Simulated annealing of the cells, on an augmented Lagrangian of the cuts."""
