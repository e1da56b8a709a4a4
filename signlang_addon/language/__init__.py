"""Sentences, their notation, and drafts from ordinary text."""
