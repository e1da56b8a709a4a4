"""Read XML that refers to nothing outside itself, and write it."""

import re
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

from ..support.errors import SignLangError

_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ADVICE = {
    expat.errors.XML_ERROR_INVALID_TOKEN: (
        " Look there for curly or missing quotation marks, an & that should be &amp;, or a letter"
        " that was not saved as UTF-8."
    ),
    expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT: (
        " Its outermost element ends before that: put everything inside one."
    ),
    expat.errors.XML_ERROR_INCORRECT_ENCODING: (
        " Save it in the encoding that its first line names, or remove that line."
    ),
}


def parse(data: bytes, path: Path, kind: str, most: int) -> ElementTree.Element:
    """`kind` is what the file should be, such as "an ELAN file". No DTD is read."""
    if data.count(b"<") - data.count(b"</") > most:
        raise SignLangError(f"{path}: it has more than the limit of {most:,} nodes.")

    def refuse(name: str, *_: object) -> None:
        raise SignLangError(f"{path}: the XML entity '{name}' is not read. Write its text out.")

    builder, parser = ElementTree.TreeBuilder(), expat.ParserCreate()
    parser.buffer_text, parser.EntityDeclHandler = True, refuse
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        advice = _ADVICE.get(str(error).partition(":")[0], "")
        raise SignLangError(f"{path}: this is not {kind}: {error}.{advice}") from error
    return builder.close()


def write(path: Path, root: ElementTree.Element, doctype: str = "") -> None:
    ElementTree.indent(root, " ")
    text = _FORBIDDEN.sub("\ufffd", ElementTree.tostring(root, "unicode"))
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}'
    path.write_text(f"{head}{text}\n", encoding="utf-8", newline="\n")
