"""Findings as HTML. The sweep's page and the dashboard share these templates."""
