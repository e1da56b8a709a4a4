"""ELAN annotation files."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from ..support.errors import SignLangError, near_matches
from ..support.files import read_bytes
from . import xml_tree

MAX_MEGABYTES = 200
MAX_NODES = 2_000_000
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


class Annotation(NamedTuple):
    start: float  # seconds in the recording
    end: float
    text: str


class Document:
    def __init__(self, path: Path) -> None:
        data = read_bytes(path, MAX_MEGABYTES)
        self.path, self.root = path, xml_tree.parse(data, path, "an ELAN file", MAX_NODES)
        self.tiers = {tier.get("TIER_ID", ""): tier for tier in self.root.iter("TIER") if len(tier)}
        self.properties = {
            entry.get("NAME"): entry.text for entry in self.root.iterfind("HEADER/PROPERTY")
        }

    def _chosen(self, name: str | None) -> Element:
        tiers = self.tiers
        chosen = [
            tier for own, tier in tiers.items() if name is None or own.casefold() == name.casefold()
        ]
        if len(chosen) != 1 and name not in tiers:
            problem = (
                "choose a tier"
                if name is None
                else f"no tier '{name}' has annotations.{near_matches(name, tiers)}"
            )
            raise SignLangError(
                f"{self.path}: {problem.rstrip('.')}. The tiers are: {', '.join(tiers) or 'none'}."
            )
        return tiers.get(name or "", chosen[0])

    def tier(self, name: str | None) -> list[Annotation]:
        """A tier's annotations in order. The name may be left out if only one tier has any."""
        root, chosen = self.root, self._chosen(name)
        slots = {
            slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE", "") for slot in root.iter("TIME_SLOT")
        }
        by_id = {entry.get("ANNOTATION_ID"): entry for entry in root.iterfind("TIER/ANNOTATION/*")}
        origin = next(
            (media.get("TIME_ORIGIN", "0") for media in root.iter("MEDIA_DESCRIPTOR")), "0"
        )
        found = []
        for entry in chosen.iterfind("ANNOTATION/*"):
            text, timed = " ".join(entry.findtext("ANNOTATION_VALUE", "").split()), entry
            for _ in range(min(len(self.tiers), 20)):  # one that refers to another has its times
                timed = by_id.get(timed.get("ANNOTATION_REF", ""), timed)
            times = [slots.get(timed.get(f"TIME_SLOT_REF{end}"), "") for end in (1, 2)]
            if text and not all(
                time.isascii() and time.isdigit() and len(time) < 12 for time in (*times, origin)
            ):
                raise SignLangError(
                    f"{self.path}: the annotation '{text}' ({entry.get('ANNOTATION_ID')}) has no times."
                )
            if text:
                start, end = ((int(time) + int(origin)) / 1000 for time in times)
                found.append(Annotation(start, end, text))
        return sorted(found, key=lambda annotation: annotation[:2])


def read_tier(path: Path, name: str | None) -> list[Annotation]:
    return Document(path).tier(name)


def write(
    path: Path, tiers: Mapping[str, Iterable[Annotation]], properties: Mapping[str, str]
) -> None:
    date = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element(
        "ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="", DATE=date, FORMAT="3.0", VERSION="3.0"
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    order, count = SubElement(root, "TIME_ORDER"), 0
    for name, annotations in tiers.items():
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=name)
        for *times, text in annotations:
            count += 1
            entry = SubElement(
                SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ANNOTATION_ID=f"a{count}"
            )
            for end, seconds in enumerate(times, 1):
                slot, value = f"ts{len(order) + 1}", str(round(seconds * 1000))
                SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=value)
                entry.set(f"TIME_SLOT_REF{end}", slot)
            SubElement(entry, "ANNOTATION_VALUE").text = text
    order[:] = sorted(order, key=lambda slot: int(slot.attrib["TIME_VALUE"]))
    for name, value in {**properties, "lastUsedAnnotationId": str(count)}.items():
        SubElement(header, "PROPERTY", NAME=name).text = value
    kind = {"LINGUISTIC_TYPE_ID": "default-lt", "TIME_ALIGNABLE": "true"}
    SubElement(root, "LINGUISTIC_TYPE", kind, GRAPHIC_REFERENCES="false")
    xml_tree.write(path, root)
