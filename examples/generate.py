#!/usr/bin/env python3
"""Writes the examples' models, textures and volume. Needs numpy and Pillow."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

HERE = Path(__file__).resolve().parent
Floats = NDArray[np.float64]
Json = dict[str, Any]
Point = tuple[float, float]


def turn(axis: tuple[float, float, float], degrees: float) -> list[float]:
    half = math.radians(degrees) / 2
    return [round(value, 6) for value in (*(part * math.sin(half) for part in axis), math.cos(half))]


def arc(radius: float, height: float, size: float, start: float, end: float, steps: int = 8) -> list[Point]:
    angles = np.radians(np.linspace(start, end, steps + 1))
    return [(radius + size * math.cos(angle), height + size * math.sin(angle)) for angle in angles]


class Model:
    def __init__(self) -> None:
        self.buffer = b""
        self.lists: dict[str, list[Json]] = {}
        self.spins: list[tuple[int, int]] = []

    def add(self, name: str, /, **item: Any) -> int:
        self.lists.setdefault(name, []).append(item)
        return len(self.lists[name]) - 1

    def accessor(self, values: NDArray[Any], kind: str = "<f4", bounded: bool = False) -> int:
        data = values.astype(kind)
        view = self.add("bufferViews", buffer=0, byteOffset=len(self.buffer), byteLength=data.nbytes)
        self.buffer += data.tobytes()
        rows = data.reshape(len(data), -1)
        bounds = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()} if bounded else {}
        shape = "SCALAR" if data.ndim == 1 else f"VEC{data.shape[1]}"
        component = 5126 if kind == "<f4" else 5123
        return self.add("accessors", bufferView=view, componentType=component, type=shape, count=len(data), **bounds)

    def lathe(self, name: str, strokes: list[list[Point]], material: int, segments: int, repeats: int = 1) -> int:
        """Turns an outline about Y. It runs upwards on the outside, and is smooth within each stroke."""
        around = np.linspace(0, 1, segments + 1)
        sin, cos = np.sin(around * math.tau), np.cos(around * math.tau)
        rows: list[Floats] = []
        indices: list[int] = []
        for stroke in strokes:
            slopes = np.gradient(np.array(stroke), axis=0)
            slopes /= np.linalg.norm(slopes, axis=1, keepdims=True)
            for index, ((radius, y), (outward, upward)) in enumerate(zip(stroke, slopes)):
                if index > 0:
                    for at in range(len(rows) * len(around), len(rows) * len(around) + segments):
                        below = at - len(around)
                        indices += [below, below + 1, at + 1, below, at + 1, at]
                columns = radius * sin, y, radius * cos, upward * sin, -outward, upward * cos
                rows.append(np.stack(np.broadcast_arrays(*columns, around * repeats, index / (len(stroke) - 1)), 1))
        vertices = np.concatenate(rows)
        attributes = {
            "POSITION": self.accessor(vertices[:, :3], bounded=True),
            "NORMAL": self.accessor(vertices[:, 3:6]),
            "TEXCOORD_0": self.accessor(vertices[:, 6:]),
        }
        primitive = {"attributes": attributes, "indices": self.accessor(np.array(indices), "<u2"), "material": material}
        return self.add("meshes", name=name, primitives=[primitive])

    def material(self, name: str, colour: list[float], metallic: float, roughness: float, **more: Any) -> int:
        factors = {"baseColorFactor": [*colour, 1], "metallicFactor": metallic, "roughnessFactor": roughness}
        return self.add("materials", name=name, pbrMetallicRoughness=factors | more)

    def spinning(self, turns: int, **node: Any) -> int:
        self.spins.append((self.add("nodes", **node), turns))
        return self.spins[-1][0]

    def write(self, path: Path, roots: list[int], seconds: float) -> None:
        samplers, channels = [], []
        for index, (node, turns) in enumerate(self.spins):
            phases = np.linspace(0, 1, 4 * abs(turns) + 1)
            rotations = np.array([turn((0, 1, 0), 360 * turns * phase) for phase in phases])
            samplers.append({"input": self.accessor(phases * seconds, bounded=True), "output": self.accessor(rotations)})
            channels.append({"sampler": index, "target": {"node": node, "path": "rotation"}})
        self.add("animations", name="Orbit", samplers=samplers, channels=channels)
        self.add("scenes", nodes=roots)
        self.add("buffers", uri=path.with_suffix(".bin").name, byteLength=len(self.buffer))
        # One item a line, with the parts worth editing first, so that the file is pleasant in a text editor.
        names = sorted(self.lists, key=lambda name: name not in ("materials", "nodes"))
        lists = [f'  "{name}": [\n    ' + ",\n    ".join(map(json.dumps, self.lists[name])) + "\n  ]" for name in names]
        path.write_text('{\n  "asset": {"version": "2.0"},\n  "scene": 0,\n' + ",\n".join(lists) + "\n}\n")
        path.with_suffix(".bin").write_bytes(self.buffer)


def orrery(folder: Path) -> None:
    model = Model()
    scale = Image.new("RGB", (256, 64), "white")
    pen = ImageDraw.Draw(scale)
    for tick in range(10):
        pen.rectangle([tick * 25.6, 10, tick * 25.6 + 3, 54 if tick % 5 == 0 else 30], fill=(60, 40, 30))
    pen.rectangle([0, 7, 256, 10], fill=(60, 40, 30))
    scale.save(folder / "scale.png", optimize=True)
    texture = model.add("textures", source=model.add("images", uri="scale.png"))

    brass = model.material("Brass", [0.95, 0.66, 0.3], 1, 0.3)
    engraved = model.material("Engraved", [0.95, 0.7, 0.36], 1, 0.36, baseColorTexture={"index": texture})
    corners = [(0.965, -0.045), (1.0, -0.045), (1.0, 0.045), (0.965, 0.045)]
    band = model.lathe("Band", [[corners[side - 1], corners[side]] for side in range(4)], engraved, 96, 18)
    wire = model.lathe("Wire", [arc(1, 0, 0.008, -180, 180, 6)], brass, 72)
    stem = [(0.06 + 0.36 * (1 - along) ** 4, 0.13 + 0.37 * along) for along in np.linspace(0, 1, 9)]
    foot = [[(0.0, 0.0), (0.62, 0.0)], arc(0.62, 0.035, 0.035, -90, 90, 4), [(0.62, 0.07), (0.5, 0.07)]]
    neck = [arc(0.47, 0.09, 0.04, -30, 90, 3) + stem[:1], stem, arc(0, 0.56, 0.085, -45, 90, 6)]
    roots = [model.add("nodes", name="Stand", mesh=model.lathe("Stand", foot + neck, brass, 48))]

    parts = [model.add("nodes", name="Meridian", mesh=band, rotation=turn((1, 0, 0), 90), scale=[1.3] * 3)]
    for name, radius, axis, tilt, turns in [("Equator", 1.26, (0, 0, 1), 23, 1), ("Ecliptic", 1.12, (1, 0, 0), 38, -2)]:
        ring = model.add("nodes", name=name, mesh=band, rotation=turn(axis, tilt), scale=[radius] * 3)
        parts.append(model.spinning(turns, name=f"{name} drive", children=[ring]))
    for name, colour, radius, size, tilt, start, turns in [
        ("Coral", [0.9, 0.16, 0.08], 0.6, 0.06, -32, 70, 9),
        ("Jade", [0.05, 0.6, 0.45], 0.78, 0.085, 14, -60, 6),
        ("Lapis", [0.08, 0.22, 0.9], 0.95, 0.1, -12, 125, 4),
    ]:
        globe = model.lathe(name, [arc(0, 0, 1, -90, 90, 12)], model.material(name, colour, 0, 0.25), 20)
        place = [round(radius * value, 4) for value in (math.sin(math.radians(start)), 0, math.cos(math.radians(start)))]
        planet = model.add("nodes", name=name, mesh=globe, translation=place, scale=[size] * 3)
        track = model.add("nodes", name=f"{name} track", mesh=wire, scale=[radius] * 3)
        drive = model.spinning(turns, name=f"{name} drive", children=[planet, track])
        parts.append(model.add("nodes", name=f"{name} tilt", rotation=turn((0.6, 0, 0.8), tilt), children=[drive]))
    roots.append(model.add("nodes", name="Sphere", translation=[0, 1.92, 0], children=parts))
    model.write(folder / "orrery.gltf", roots, seconds=90)


def inlay(path: Path) -> None:
    """A star chart, white where the floor is brass."""
    side = 4096
    image = Image.new("L", (side, side))
    pen = ImageDraw.Draw(image)

    def at(radius: float, degrees: float) -> Point:
        return tuple(side / 2 * (1 + radius * wave(math.radians(degrees))) for wave in (math.cos, math.sin))

    for radius, width in [(0.97, 22), (0.94, 8), (0.84, 8), (0.81, 14), (0.3, 8), (0.27, 18)]:
        pen.circle(at(0, 0), radius * side / 2, outline=255, width=width)
    for degrees in range(0, 360, 3):
        pen.line([at(0.94, degrees), at(0.84 if degrees % 15 == 0 else 0.9, degrees)], fill=255, width=9)
    for degrees in range(0, 360, 30):
        pen.line([at(0.8, degrees), at(0.8, degrees + 120)], fill=255, width=7)
        pen.circle(at(0.72, degrees + 15), 30, fill=255)
        pen.polygon([at(0.3, degrees), at(0.33, degrees + 6), at(0.46 + 0.1 * (degrees % 90 == 0), degrees)], fill=255)
    image.reduce(4).save(path, optimize=True)


def knot(path: Path) -> None:
    """A trefoil in a faint shell, 48 voxels a side."""
    grid = np.stack(np.meshgrid(*[np.linspace(-1, 1, 48)] * 3, indexing="ij")[::-1], -1)
    distance = np.full(grid.shape[:3], np.inf)
    for angle in np.linspace(0, math.tau, 400):
        x, y = math.sin(angle) + 2 * math.sin(2 * angle), math.cos(angle) - 2 * math.cos(2 * angle)
        distance = np.minimum(distance, np.linalg.norm(grid - np.array([x, y, -1.3 * math.sin(3 * angle)]) / 4.6, axis=-1))
    shell = 0.25 * np.exp(-(((np.linalg.norm(grid, axis=-1) - 0.9) / 0.05) ** 2))
    path.write_bytes((255 * np.maximum(np.exp(-((distance / 0.13) ** 2)), shell)).astype(np.uint8).tobytes())


if __name__ == "__main__":
    orrery(HERE / "showcase/models")
    inlay(HERE / "showcase/textures/inlay.png")
    knot(HERE / "volume/knot.raw")
