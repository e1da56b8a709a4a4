"""Make a character's glTF compress well, since a learner may load it over a phone's connection."""

import numpy as np

from ..formats.gltf import document_of


def slimmed(glb: bytes) -> bytes:
    """Round the normals and the shape keys, which are most of the file and partly noise."""
    (document, binary), data = document_of(glb), bytearray(glb)
    primitives = [part for mesh in document.get("meshes", ()) for part in mesh["primitives"]]
    targets = (target for part in primitives for target in part.get("targets", ()))
    normals = [("NORMAL", part["attributes"].get("NORMAL")) for part in primitives]
    for attribute, index in [*normals, *(pair for target in targets for pair in target.items())]:
        if index is None:
            continue
        accessor = document["accessors"][index]
        stored = accessor["sparse"]["values"] if "sparse" in accessor else accessor
        if "bufferView" in stored:
            view = document["bufferViews"][stored["bufferView"]]
            start = binary + view.get("byteOffset", 0)
            values = np.frombuffer(data, "<f4", view["byteLength"] // 4, start)
            # A 256th of the key's largest move, or less, and half a degree of a normal. A step
            # that is a power of two leaves a float's low bytes zero.
            largest = float(np.abs(values).max()) if attribute == "POSITION" else 2.0
            step = 2.0 ** (np.frexp(largest)[1] - 9)
            values[:] = np.round(values / step) * step + 0.0  # adding turns -0 into 0
    return bytes(data)
