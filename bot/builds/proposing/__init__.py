"""Proposes a config from a checkout, and proves it by building."""
