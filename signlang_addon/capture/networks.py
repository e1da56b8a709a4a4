"""MediaPipe's neural networks, as LiteRT runs them. Only the process that reads a video imports this."""

from copy import copy
from pathlib import Path
from typing import Any

import cv2
import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from flatbuffers import flexbuffers

from ..motion.vector import Array
from .regions import Region, bounding, heading

_THREADS = 2  # the networks are small, and gain little from more


class Network:
    def __init__(self, model: bytes) -> None:
        self._runner = Interpreter(model_content=model, num_threads=_THREADS)
        self._runner.allocate_tensors()
        self._inputs = self._runner.get_input_details()
        self._outputs = self._runner.get_output_details()
        self.side = int(self._inputs[0]["shape"][1])  # of the square picture that it takes

    def __call__(self, *values: Array) -> list[Array]:
        for tensor, value in zip(self._inputs, values, strict=True):
            self._runner.set_tensor(tensor["index"], value.astype(np.float32)[None])
        self._runner.invoke()
        return [self._runner.get_tensor(tensor["index"])[0] for tensor in self._outputs]


def cut_out(picture: Array, matrix: Array, side: int, border: int = cv2.BORDER_CONSTANT) -> Array:
    """The square whose pixels the matrix takes to those of the picture."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, matrix, (side, side), flags=flags, borderMode=border)


def _part(model: Any, inputs: list[int], outputs: list[int]) -> Network:
    """The operations of a model that lead from some of its tensors to others."""
    graph, needed, kept = copy(model.subgraphs[0]), set(outputs), []
    for operation in reversed(graph.operators):
        if (needed - set(inputs)).intersection(operation.outputs):
            needed.update(operation.inputs)
            kept.append(operation)
    graph.operators, graph.inputs, graph.outputs = kept[::-1], inputs, outputs
    part, builder = copy(model), flatbuffers.Builder()
    part.subgraphs = [graph]
    builder.Finish(part.Pack(builder), b"TFL3")
    return Network(bytes(builder.Output()))


class FaceMesh:
    """The face's network, which takes a second, closer look at the lips and at each eye.

    It cuts those out with operations that only MediaPipe has. So it is run in two parts, and the
    cutting is done here between them. The plain mesh is too coarse to read the lips from.
    """

    def __init__(self, path: Path) -> None:
        model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
        graph = model.subgraphs[0]

        def operations(name: bytes) -> list[Any]:
            codes = model.operatorCodes
            return [own for own in graph.operators if codes[own.opcodeIndex].customCode == name]

        cuts = operations(b"TransformTensorBilinear")
        self._looks = [
            flexbuffers.Loads(bytes(own.customOptions))
            for own in operations(b"Landmarks2TransformMatrix")
        ]
        # Between the lips' and the eyes' points come those of the irises, which are not needed.
        points = [own.inputs[0] for own in operations(b"TransformLandmarks")]
        points = [tensor for tensor in points if graph.tensors[tensor].shape[1] > 5]
        mesh, presence, features = graph.outputs[0], graph.outputs[-1], cuts[0].inputs[0]
        self._first = _part(model, list(graph.inputs), [mesh, presence, features])
        self._second = _part(model, [own.outputs[0] for own in cuts], points)
        self.side = self._first.side

    def __call__(self, picture: Array) -> list[Array]:
        """The points in the picture's pixels, and the log odds that it shows a face."""
        mesh, presence, features = self._first(picture)
        mesh, shrunk, side = mesh.reshape(-1, 3), len(features) / self.side, self._second.side
        matrices = []
        for look in self._looks:
            turn = heading(mesh[look["left_rotation_idx"]], mesh[look["right_rotation_idx"]])
            box = bounding(mesh[look["subset_idxs"]], turn)
            matrices.append(Region(box.centre, box.size * look["scale_x"], turn).matrix(side))
        patches = []
        for matrix in matrices:
            own = matrix * shrunk
            own[:, 2] += own[:, :2].sum(axis=1) / 2 - 0.5  # it counts from the middle of a pixel
            # OpenCV warps at most four channels at once.
            layers = np.split(features, features.shape[2] // 4, axis=2)
            patches.append(np.dstack([cut_out(layer, own, side) for layer in layers]))
        for look, matrix, points in zip(self._looks, matrices, self._second(*patches), strict=True):
            mesh[look["subset_idxs"], :2] = shrunk * points @ matrix[:, :2].T + matrix[:, 2]
        return [mesh, presence]
