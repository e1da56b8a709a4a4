"""Characters: their bones, skin and face."""
