"""VRML97, and X3D's classic spelling, which differs only in its first lines."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...support.errors import SignLangError
from ...support.resources import DATA
from .nodes import MAX_NODES, Node, Scene, quoted, written_field

_SINGLE = ("appearance", "material", "texture", "geometry", "coord", "normal", "texCoord")
_TOKEN = re.compile(
    r"""(?:[\s,]++|\#[^\r\n]*+)*+
    (?: (?P<text> "(?:[^"\\]++|\\.)*+" | (?:[-+.\d][-+.\w]*+[\s,]*+)++ )
      | (?P<word> [\[\]{}] | [^\s,\[\]{}"\#]++ )
      | (?P<end> \Z )
      | " )""",
    re.VERBOSE | re.DOTALL,
)
# How many words follow each of these, where they are of no use to us.
_SKIPPED = {"ROUTE": 3, "PROFILE": 1, "COMPONENT": 1, "META": 2, "IMPORT": 1, "EXPORT": 1, "AS": 1}


def write(path: Path, scene: Scene) -> None:
    written = set[Node]()

    def lines(node: Node, before: str) -> Iterator[str]:
        if node in written:
            yield f"{before}USE {node.name}"
            return
        written.add(node)
        indent = " " * (len(before) - len(before.lstrip()))
        yield before + f"DEF {node.name} " * bool(node.name) + node.kind + " {"
        for name, value in node.fields.items():
            if isinstance(value, str | bool):
                text = quoted(value) if isinstance(value, str) else str(value).upper()
            else:
                many = isinstance(value, tuple | np.ndarray)
                text = f"[{written_field(name, value)}]" if many else written_field(name, value)
            yield f"{indent} {name} {text}"
        for where in dict(node.children):
            own = [child for field, child in node.children if field == where]
            if where in _SINGLE:
                yield from lines(own[0], f"{indent} {where} ")
            else:
                yield f"{indent} {where} ["
                for child in own:
                    yield from lines(child, indent + "  ")
                yield f"{indent} ]"
        yield indent + "}"

    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write((DATA / "hanim.wrl").read_text(encoding="utf-8") + "\n")
        file.writelines(line + "\n" for node in scene.nodes for line in lines(node, ""))
        for source, event, target, field in scene.routes:
            file.write(f"ROUTE {source.name}.{event} TO {target.name}.{field}\n")


def read(data: bytes, path: Path) -> Node:
    text = data.decode("utf-8-sig", "replace")  # only names and comments can be anything but ASCII
    if not text.lstrip().startswith(("#VRML V2", "#X3D")):
        raise SignLangError(f"{path}: this is not VRML97, which begins with #VRML V2.0.")
    return _VrmlParser(text, path).scene()


class _VrmlParser:
    """A parser that needs no table of nodes and fields, since a value's first token shows its kind."""

    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path, self.tokens = text, path, _TOKEN.finditer(text)
        self.named: dict[str, Node] = {}
        self.count, self.ahead = 0, next(self.tokens)

    def fault(self, cause: str) -> SignLangError:
        line = self.text.count("\n", 0, self.ahead.end()) + 1
        return SignLangError(f"{self.path}, line {line}: {cause}.")

    def take(self, expected: str = "") -> str:
        token = self.ahead["text"] or self.ahead["word"]
        if token is None:
            raise self.fault(
                "a quotation mark is not closed"
                if self.ahead["end"] is None
                else "the file ends too early"
            )
        if expected and token != expected:
            raise self.fault(f"'{expected}' is needed, not '{token[:40]}'")
        self.ahead = next(self.tokens)
        return token

    def skip_brackets(self, opening: str, closing: str) -> None:
        depth = len(self.take(opening))
        while depth:
            token = self.take()
            depth += (token == opening) - (token == closing)

    def scene(self) -> Node:
        root = Node("Group")
        while self.ahead["end"] is None:
            if self.ahead["word"] == "UNIT":
                _, category, _, factor = (self.take() for _ in range(4))
                root.add("", Node("unit", "", {"category": category, "conversionFactor": factor}))
            elif not self.statement():
                self.node(root, "children")
        return root

    def statement(self) -> bool:
        """Pass over what is no node. H-Anim's prototypes are known by their names."""
        word = self.ahead["word"]
        if word in ("PROTO", "EXTERNPROTO"):
            self.take(), self.take()
            self.skip_brackets("[", "]")
            if word == "PROTO":
                self.skip_brackets("{", "}")
            else:
                self.value(Node(""), "url")
        elif word in _SKIPPED:
            for _ in range(1 + _SKIPPED[word]):
                self.take()
        else:
            return False
        return True

    def node(self, parent: Node, where: str) -> None:
        kind, name = self.take(), ""
        if kind in ("USE", "NULL"):
            parent.add(where, self.named.get(self.take()) if kind == "USE" else None)
            return
        if kind == "DEF":
            name, kind = self.take().strip(), self.take()
        node, self.count = Node(kind.removeprefix("HAnim"), name), self.count + 1
        if self.count > MAX_NODES:
            raise self.fault(f"there are more than the limit of {MAX_NODES:,} nodes")
        if kind == "Script":
            self.skip_brackets("{", "}")
            return
        self.take("{")
        while self.ahead["word"] != "}":
            if not self.statement():
                self.value(node, self.take())
        self.take()
        parent.add(where, node)
        self.named[name] = node  # only now, so that no node holds itself

    def value(self, node: Node, field: str) -> None:
        texts, listed = [], self.ahead["word"] == "["
        if listed:
            self.take()
        while not listed or self.ahead["word"] != "]":
            if self.ahead["text"] or self.ahead["word"] in ("TRUE", "FALSE", "true", "false"):
                texts.append(self.take())
            elif not self.statement():
                self.node(node, field)
            if not listed and not self.ahead["text"]:
                break
        if listed:
            self.take()
        node.fields[field] = " ".join(texts)
