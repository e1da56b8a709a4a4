"""An armature's document and its edits, without Blender."""
