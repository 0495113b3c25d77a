"""The main job: from a table and options to a checked release."""
