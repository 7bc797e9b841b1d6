"""Finds what the reporter ran: the version, the commit and the platform."""
