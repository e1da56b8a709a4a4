"""Turn the sites of HamNoSys into the places, parts and offsets of keys."""

from typing import Any

import numpy as np

from ...motion.body import signer_body
from ...motion.handshapes import DIGITS
from ...motion.roles import Side, sided
from ...motion.vector import Array, X
from ...support import resources
from ...support.caches import remembered
from ..locations import body_place, on_head
from .description import OTHER_SIDE, Location, Site, Sites
from .keys import NEAREST, Names, Pose, as_vector

SPACE = Location(())  # in front of the signer
_SURFACES = {"dorsal": "back", "back": "back", "palmar": "pad", "front": "pad"}
_SURFACES |= {"radial": "radial", "ulnar": "ulnar"}


def _table(name: str) -> Any:
    return resources.table("hamnosys")[name]


def on_body(site: Site) -> bool:
    return site.name in _table("levels")


def on_body_or_space(location: Location) -> bool:
    return all(map(on_body, location.sites))


def on_arm(site: Site) -> bool:
    return site.name in _table("arm")


def is_site(name: str) -> bool:
    return any(name in _table(kind) for kind in ("levels", "arm", "hand", "digit"))


def mirrored_sites(sites: Sites) -> Sites:
    return tuple(site._replace(side=OTHER_SIDE.get(site.side, site.side)) for site in sites)


def mirrored_location(location: Location) -> Location:
    return Location(mirrored_sites(location.sites), location.contact, mirrored_sites(location.part))


def parts_of(sites: Sites, side: Side, leading: tuple[int, ...], hooked: bool = False) -> Names:
    """The parts of this hand. A finger's part with no finger named is on the `leading` digits."""
    names: list[str] = []
    for site in sites:
        surface = _SURFACES.get(site.side, "")
        if site.side in OTHER_SIDE:  # left and right are those of a hand that lies palm down
            surface = "ulnar" if site.side.startswith(side) else "radial"
        if on_arm(site):
            names.append(f"{_table('arm')[site.name]} {surface}".strip())
        elif site.name in _table("hand"):
            ways = _table("hand")[site.name]
            names.append(ways.get(surface, ways["usual"]))
        elif not on_body(site):
            level, usual = _table("digit")[site.name]
            if hooked and level != "base":
                level, surface = "middle", "pad"
            where = "tip" if level == "tip" and not surface else f"{level} {surface or usual}"
            where = where.replace("tip ", "end ").strip()
            names += [f"{DIGITS[digit]} {where}" for digit in site.digits or leading or (1, 2)]
    return tuple(names)


def _column(site: Site, side: Side) -> tuple[int, int]:
    """The site's column, and its direction.

    The column is 0 for the middle, 1 at a side and 2 beside the body. The direction is -1 on the
    side far from this hand, and otherwise 1.
    """
    column = 1 + site.side.endswith("beside") if site.side in OTHER_SIDE else 0
    return column, -1 if column and not site.side.startswith(side) else 1


def _place(site: Site, side: Side) -> str:
    column, near = _column(site, side)
    return "other-" * (near < 0) + str(_table("levels")[site.name]["places"][column])


def _in_space(site: Site, side: Side, contact: str) -> Array:
    """From the skin to a hand that is level with it, by the bundled signer's measurements."""
    level, body = _table("levels")[site.name], signer_body()
    column, near = _column(site, side)
    column = max(column, level.get("paired", 0))
    zone = _table("zones")[level["zone"]]
    skin = sided(side, body_place(body, _place(site, side), side)[0]) / body.size
    out = zone.get(contact, zone["usual"])[column]
    offset = np.array([near * zone["aside"][column] - skin[0], -out - skin[1], level.get("up", 0)])
    return sided(side, offset)


@remembered(4096)
def located(
    location: Location, side: Side, leading: tuple[int, ...], shared: bool
) -> dict[str, Any]:
    """The fields of a `Pose` for a location on the body. `shared` makes room for the other hand."""
    sites = location.sites or (Site("chest"),)
    levels, contact = [_table("levels")[site.name] for site in sites], location.contact
    places = tuple(_place(site, side) for site in sites)
    part = parts_of(location.part, side, leading)
    outward = sided(side, X) * all(
        not _column(site, side)[0] and "paired" not in level
        for site, level in zip(sites, levels, strict=True)
    )
    feature = all(level.get("feature") for level in levels)
    fields: dict[str, Any] = {"place": places}
    if location.sites and (contact == "touch" or (contact == "close" and (part or feature))):
        head = on_head(places[0])
        apart = _table("measures")["apart_on_head" if head else "apart_on_trunk"] * shared
        gap = _table("measures")["close_to_head" if head else "close_to_trunk"]
        return fields | {
            "offset": as_vector(outward * apart),
            "part": part or (NEAREST,),
            "touches": True,
            "gap": gap * (contact == "close"),
        }
    offset = np.mean([_in_space(site, side, contact) for site in sites], axis=0)
    if shared or not location.sites:
        offset = offset + outward * _table("measures")["apart"]
    # At the head, the fingers are level with the site and the palm is below it.
    if not part and leading and any(level["zone"] == "head" for level in levels):
        part = ("centre", *(f"{DIGITS[digit]} tip" for digit in leading[:2]))
    return fields | {"offset": as_vector(offset), "part": part or Pose._field_defaults["part"]}
