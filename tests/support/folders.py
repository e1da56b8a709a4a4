"""What a folder holds, to show that a step left it as it was."""


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}
