"""Blender's importers and exporters."""
