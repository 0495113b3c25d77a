"""Releases: their manifest, publishing, opening and verifying."""
