"""Signing as Actions and NLA strips."""
