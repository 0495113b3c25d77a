"""The optimiser. `solve.solve` is its entry point, and docs/architecture.md its map."""
