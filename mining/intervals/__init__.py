"""Rules of the form `a <= x <= b & ... => d`, on ordered columns mixed with categorical ones."""
