"""Private, self-contained HTML pages."""
