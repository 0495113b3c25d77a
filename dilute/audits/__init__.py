"""What a reader of a release could still work out."""
