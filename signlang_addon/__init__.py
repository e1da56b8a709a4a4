"""The SignLang engine. `api/` is its front door."""
