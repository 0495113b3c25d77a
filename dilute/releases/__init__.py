"""Releases: their manifest, publishing, opening, verifying and sampling."""
