"""Text to Report. No I/O."""
