"""The `lessons` command."""

import argparse


def add(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the command's parser. Its `run` default is the function that carries it out."""
