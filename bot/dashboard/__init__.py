"""Read-only pages of what the service keeps in its store. The receiver serves them under /dashboard."""
