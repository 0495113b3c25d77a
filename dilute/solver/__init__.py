"""Finding a release: local search, CP-SAT and bounds, wired together by `solve`."""
