"""What the solver is asked: a table, a floor, constraints and an objective."""
