"""Walks through Blender's real window. `test_window.py` starts them."""
