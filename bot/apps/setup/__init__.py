"""`crashbot setup`: creates the GitHub App from a manifest, and keeps its settings."""
