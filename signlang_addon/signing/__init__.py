"""Compose a timeline: tiers, space, pointing, transitions and the face."""
