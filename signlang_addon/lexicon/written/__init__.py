"""Written signs: a transcription's description, its plan as keys, and the steps that solve keys.

`Description > strokes > KeyedSign > poses at the keys > hands in every frame > Take`
"""
