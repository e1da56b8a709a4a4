"""One performance, from its rig's file to its output files."""
