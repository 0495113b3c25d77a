"""The public functions. Each reads its options, and wires the parts below it together."""
