"""The floors in which the packages are stacked."""

# A module may import from its own floor and from those earlier in this order.
ORDER = """support motion language,lexicon signing editing,capture blender,formats library,jobs
batch,lessons api operators,panels,cli"""
