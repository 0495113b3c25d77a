"""Mining the rules of a raw table or a release, for people to read."""
