"""X3D's spelling in XML."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from .. import xml_tree
from .nodes import HANIM, MAX_NODES, Node, Scene, written_field

_DOCTYPE = (
    '<!DOCTYPE X3D PUBLIC "ISO//Web3D//DTD X3D 3.3//EN" '
    '"http://www.web3d.org/specifications/x3d-3.3.dtd">\n'
)
_DECLARATIONS = ("ProtoDeclare", "ExternProtoDeclare", "Script")


def write(path: Path, scene: Scene) -> None:
    root, written = Element("X3D", profile="Immersive", version="3.3"), set[Node]()
    SubElement(SubElement(root, "head"), "component", name="H-Anim", level="1")

    def add(parent: Element, where: str, node: Node) -> None:
        element = SubElement(parent, "HAnim" * (node.kind in HANIM) + node.kind)
        if node.name:
            element.set("USE" if node in written else "DEF", node.name)
        if where != "children":
            element.set("containerField", where)
        if node in written:
            return
        written.add(node)
        for name, value in node.fields.items():
            plain = str(value).lower() if isinstance(value, bool) else value
            element.set(name, plain if isinstance(plain, str) else written_field(name, value))
        for pair in node.children:
            add(element, *pair)

    top = SubElement(root, "Scene")
    for node in scene.nodes:
        add(top, "children", node)
    for source, event, target, field in scene.routes:
        SubElement(
            top, "ROUTE", fromNode=source.name, fromField=event, toNode=target.name, toField=field
        )
    xml_tree.write(path, root, _DOCTYPE)


def read(data: bytes, path: Path) -> Node:
    root, named = xml_tree.parse(data, path, "an X3D file", MAX_NODES), dict[str, Node]()

    def fill(node: Node, elements: Element, where: str = "") -> Node:
        for element in elements:
            fields = dict(element.attrib)
            own = where or fields.get("containerField", "children")
            if element.tag == "fieldValue":  # of a prototype's instance
                node.fields[fields.get("name", "")] = fields.get("value", "")
                fill(node, element, fields.get("name", ""))
            elif "USE" in fields:
                node.add(own, named.get(fields["USE"]))
            elif element.tag not in _DECLARATIONS:
                kind = fields.pop("name", "") if element.tag == "ProtoInstance" else element.tag
                child = fill(
                    Node(kind.removeprefix("HAnim"), fields.get("DEF", ""), fields), element
                )
                node.add(own, child)
                named[child.name] = child  # only now, so that no node holds itself
        return node

    return fill(Node("Group"), root)
