"""Projects for `wide.py`, each with a file that can be saved again and again in new versions."""

import io
import json
import struct
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image

TEXTURED = """@group(0) @binding(0) var t: texture_2d<f32>;
@group(0) @binding(1) var t_sampler: sampler;
@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f { return textureSample(t, t_sampler, uv); }"""
CAMERA = "[camera]\nposition = [0, 0, 3]\nheight = 2\n"


@dataclass
class Project:
    files: dict[str, str | bytes]
    edited: str
    version: Callable[[int], str | bytes]


def new_code(version: int) -> str:
    """An expression of `x` that no other version shares."""
    steps = "".join("abs(" if bit == "1" else "fract(" for bit in f"{version:012b}")
    return steps + "x" + " * 1.3)" * 12


def grid(count: int, effect: Callable[[int], str]) -> str:
    side = int(np.ceil(count**0.5))
    places = ([(2 * (i % side) + 1) / side - 1, (2 * (i // side) + 1) / side - 1, 0] for i in range(count))
    node = '[[node]]\nmesh = "quad"\neffect = "{}"\nscale = {}\ntranslation = {}\n'
    return CAMERA + "".join(node.format(effect(i), 1 / side, place) for i, place in enumerate(places))


def shader(value: str, head: str = "") -> str:
    return f"{head}@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {{ let x = uv.x; return vec4f({value}); }}"


def effects(count: int) -> Project:
    """One of many effects is edited."""
    files: dict[str, str | bytes] = {f"{i}.wgsl": shader(f"x * {i / count}") for i in range(count)}
    return Project(files | {"reglow.toml": grid(count, "{}.wgsl".format)}, "0.wgsl", lambda v: shader(new_code(v)))


def library(count: int) -> Project:
    """Every effect includes the library, and one calls the function that is edited."""
    calls = ["edited(x)"] + [f"square(x) * {i / count}" for i in range(1, count)]
    files: dict[str, str | bytes] = {f"{i}.wgsl": shader(call, '#include "lib.wgsl"\n') for i, call in enumerate(calls)}
    text = "fn square(x: f32) -> f32 {{ return x * x; }}\nfn edited(x: f32) -> f32 {{ return {}; }}"
    return Project(files | {"reglow.toml": grid(count, "{}.wgsl".format)}, "lib.wgsl", lambda v: text.format(new_code(v)))


def nodes(count: int) -> Project:
    """The project file of many nodes is edited."""
    scene = grid(count, lambda _: "a.wgsl")
    return Project({"a.wgsl": shader("x")}, "reglow.toml", lambda v: f"background = [0, 0, {v / 100}]\n{scene}")


def includes(count: int) -> Project:
    """Guarded GLSL files that each include three more, down to the one that is edited."""
    files: dict[str, str | bytes] = {}
    for i in range(count):
        below = [j for j in (2 * i + 1, 2 * i + 2, count) if j <= count]
        body = "".join(f'#include "{j}.glsl"\n' for j in below) + f"float f{i}(float x) {{ return f{below[0]}(x) + .01; }}\n"
        files[f"lib/{i}.glsl"] = f"#ifndef F{i}\n#define F{i}\n{body}#endif\n"
    files["a.frag"] = '#include "lib/0.glsl"\nvoid main() { gl_FragColor = vec4(f0(gl_FragCoord.x / 512.)); }'
    files["reglow.toml"] = '[[pass]]\neffect = "a.frag"\n'
    last = f"#pragma once\nfloat f{count}(float x) {{{{ return {{}}; }}}}"
    return Project(files, f"lib/{count}.glsl", lambda v: last.format(new_code(v)))


def texture(side: int, bits: int) -> Project:
    """Every pixel changes. With 16 bits it is grey."""

    def version(seed: int) -> bytes:
        kind, shape = (np.uint8, (side, side, 3)) if bits == 8 else (np.uint16, (side, side))
        pixels = np.random.default_rng(seed).integers(0, 8, shape, dtype=kind)
        pixels.T[...] += np.linspace(0, 2**bits - 9, side).astype(kind)
        data = io.BytesIO()
        Image.fromarray(pixels).save(data, "png", compress_level=1)
        return data.getvalue()

    return Project({"a.wgsl": TEXTURED, "reglow.toml": '[[pass]]\neffect = "a.wgsl"\nuniforms.t = "t.png"\n'}, "t.png", version)


def model(side: int) -> Project:
    """A GLB of one height field, whose heights all change."""
    y, x = (np.mgrid[:side, :side] / side).astype("<f4").reshape(2, -1)
    corners = np.arange(side * side, dtype="<u4").reshape(side, side)[:-1, :-1].reshape(-1, 1)
    indices = corners + np.array([0, 1, side, 1, side + 1, side], "<u4")

    def version(seed: int) -> bytes:
        arrays = [np.stack([x, y, np.sin(9 * x + seed) / 9], 1), np.stack([0 * x, 0 * x, 0 * x + 1], 1), indices.ravel()]
        starts = np.cumsum([0] + [array.nbytes for array in arrays]).tolist()
        kinds = [{"componentType": 5126, "type": "VEC3"}] * 2 + [{"componentType": 5125, "type": "SCALAR"}]
        document = {
            "asset": {"version": "2.0"},
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}]}],
            "accessors": [{"bufferView": i, "count": len(array)} | kinds[i] for i, array in enumerate(arrays)],
            "bufferViews": [{"buffer": 0, "byteOffset": at, "byteLength": a.nbytes} for at, a in zip(starts, arrays)],
            "buffers": [{"byteLength": starts[-1]}],
        }
        text = json.dumps(document).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + starts[-1], len(text), b"JSON")
        return b"".join([head, text, struct.pack("<I4s", starts[-1], b"BIN\0"), *(array.tobytes() for array in arrays)])

    return Project({"a.wgsl": shader("1"), "reglow.toml": '[[node]]\nmesh = "m.glb"\neffect = "a.wgsl"\n'}, "m.glb", version)


def volume(side: int) -> Project:
    """Every voxel changes."""
    scene = f'[[node]]\nvolume = {{ file = "v.raw", size = {[side] * 3}, type = "u8" }}\n'
    return Project({"reglow.toml": scene}, "v.raw", lambda seed: np.random.default_rng(seed).bytes(side**3))


PROJECTS: dict[str, Callable[[], Project]] = {
    "effects-200": lambda: effects(200),
    "effects-500": lambda: effects(500),
    "effects-2000": lambda: effects(2000),
    "library-200": lambda: library(200),
    "nodes-1000": lambda: nodes(1000),
    "nodes-10000": lambda: nodes(10000),
    "includes-500": lambda: includes(500),
    "png-8k": lambda: texture(8192, 8),
    "png-4k-16-bit": lambda: texture(4096, 16),
    "glb-100-mb": lambda: model(1450),
    "volume-512": lambda: volume(512),
}
