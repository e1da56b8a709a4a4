"""ELAN annotation files."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from ..support.errors import SignLangError, near_matches
from ..support.files import read_bytes
from . import xml_tree

MAX_MEGABYTES = 200
MAX_NODES = 2_000_000
_MOST_LEVELS = 20  # of tiers that depend on one another
_START, _END = "TIME_SLOT_REF1", "TIME_SLOT_REF2"
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}

Times = dict[Element, tuple[float, float]]  # each annotation's start and end, in milliseconds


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
        chosen = self._chosen(name)
        media = self.root.find("HEADER/MEDIA_DESCRIPTOR")
        origin = _milliseconds("0" if media is None else media.get("TIME_ORIGIN", "0"))
        times, found = self._times(chosen), []
        for entry in chosen.iterfind("ANNOTATION/*"):
            if not (text := " ".join(entry.findtext("ANNOTATION_VALUE", "").split())):
                continue
            if entry not in times or origin is None:
                raise SignLangError(
                    f"{self.path}: the annotation '{text}' ({entry.get('ANNOTATION_ID')}) has no times."
                )
            start, end = (round(time + origin) / 1000 for time in times[entry])
            found.append(Annotation(start, end, text))
        return sorted(found, key=lambda annotation: annotation[:2])

    def _times(self, tier: Element) -> Times:
        """A tier can divide the annotations of the one above it, so those are timed first."""
        line = [tier]
        while len(line) < _MOST_LEVELS and (above := self._above(line[-1])) is not None:
            line.append(above)
        slots = list(self.root.iter("TIME_SLOT"))
        order = {slot.get("TIME_SLOT_ID", ""): index for index, slot in enumerate(slots)}
        known: dict[str, float] = {
            slot.get("TIME_SLOT_ID", ""): time
            for slot in slots
            if (time := _milliseconds(slot.get("TIME_VALUE", ""))) is not None
        }
        times: Times = {}
        for own in reversed(line):
            times = _referring(own, times) | _aligned(own, known, order)
        return times

    def _above(self, tier: Element) -> Element | None:
        if (referring := tier.find("ANNOTATION/REF_ANNOTATION")) is None:
            return self.tiers.get(tier.get("PARENT_REF", ""))
        return self._tier_of.get(referring.get("ANNOTATION_REF", ""))

    @cached_property
    def _tier_of(self) -> dict[str | None, Element]:
        return {
            entry.get("ANNOTATION_ID"): tier
            for tier in self.tiers.values()
            for entry in tier.iterfind("ANNOTATION/*")
        }


def _milliseconds(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 12 else None


def shares(start: float, end: float, count: int) -> list[tuple[float, float]]:
    """A stretch of time in equal parts."""
    return list(pairwise([*(start + (end - start) * n / count for n in range(count)), end]))


def _aligned(tier: Element, known: dict[str, float], order: Mapping[str, int]) -> Times:
    """The times of annotations that lie between time slots.

    Where slots have no time, the annotations share the time between the `known` slots around them.
    """
    entries = tier.findall("ANNOTATION/ALIGNABLE_ANNOTATION")
    times: Times = {}
    run: list[Element] = []
    start: float | None = None
    for entry in sorted(entries, key=lambda entry: order.get(entry.get(_START, ""), 0)):
        if (own := known.get(entry.get(_START, ""))) is not None:
            if run and start is not None:
                times.update(zip(run, shares(start, own, len(run)), strict=True))
            start, run = own, []
        run.append(entry)
        if (end := known.get(entry.get(_END, ""))) is not None:
            if start is not None:
                times.update(zip(run, shares(start, end, len(run)), strict=True))
            start, run = end, []
    for entry, ends in times.items():  # a tier below uses the same slots
        known.update(zip((entry.get(_START, ""), entry.get(_END, "")), ends, strict=True))
    return times


def _referring(tier: Element, above: Times) -> Times:
    """Annotations that refer to the same parent share out its time. Each names the one before it."""
    families: dict[str | None, list[Element]] = {}
    for entry in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
        families.setdefault(entry.get("ANNOTATION_REF"), []).append(entry)
    times: Times = {}
    for parent, ends in above.items():
        if family := families.get(parent.get("ANNOTATION_ID")):
            following = {entry.get("PREVIOUS_ANNOTATION"): entry for entry in family}
            chain, last = [], None
            while (child := following.pop(last, None)) is not None:
                chain.append(child)
                last = child.get("ANNOTATION_ID")
            ordered = chain if len(chain) == len(family) else family
            times.update(zip(ordered, shares(*ends, len(family)), strict=True))
    return times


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
