"""Service settings, the repository config's schema, and built-in profiles."""
