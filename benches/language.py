#!/usr/bin/env python3
"""Times each request of the language server in a shader of 2,000 lines that has 200 includes.

    language.py target/release/reglow

A line changes before every request, so that no answer comes from a text that the server has already read. The server
has finished checking that text when the request is sent.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from typing import Any

from keystroke import editor, long_shader, show

INCLUDES = 200


def write_project(folder: Path, wgsl: bool) -> tuple[Path, list[str]]:
    """Each include has a function that calls the one before, and a constant."""
    extension = "wgsl" if wgsl else "glsl"
    (folder / "lib").mkdir()
    for index in range(INCLUDES):
        value = f"helper{max(index - 1, 0)}(x) * gain0" if index else "x"
        wgsl_text = f"const gain{index} = 1.0;\nfn helper{index}(x: f32) -> f32 {{ return {value}; }}\n"
        glsl_text = f"const float gain{index} = 1.0;\nfloat helper{index}(float x) {{ return {value}; }}\n"
        (folder / f"lib/{index}.{extension}").write_text(wgsl_text if wgsl else glsl_text)
    lines = [f'#include "lib/{index}.{extension}"' for index in range(INCLUDES)] + long_shader(wgsl)
    file = folder / ("main.wgsl" if wgsl else "main.frag")
    file.write_text("\n".join(lines) + "\n")
    (folder / "reglow.toml").write_text(f'[[pass]]\neffect = "{file.name}"\n')
    return file, lines


def to_answers(program: str, wgsl: bool, rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as temporary:
        file, lines = write_project(Path(temporary), wgsl)
        line = max(index for index, text in enumerate(lines) if "return clamp" in text)
        with editor(program, file) as client:
            for number in range(rounds):
                typed = f"    return clamp(n + p.y, 0.0 * gain0, {number + 2}.0);"
                at = {word: {"position": {"line": line, "character": typed.index(word)}} for word in ("gain0", "clamp", "p.y")}
                requests: dict[str, dict[str, Any]] = {
                    "definition": at["gain0"],
                    "hover": at["clamp"],
                    "completion": at["clamp"],
                    "signatureHelp": at["p.y"],
                    "references": at["gain0"] | {"context": {"includeDeclaration": True}},
                    "rename": at["gain0"] | {"newName": "level"},
                    "documentHighlight": at["gain0"],
                    "documentSymbol": {},
                }
                for index, (method, params) in enumerate(requests.items()):
                    client.type(typed + " " * index + "\n", line)
                    client.diagnostics()
                    start = time.perf_counter()
                    assert client.ask(f"textDocument/{method}", params)
                    times.setdefault(method, []).append(1000 * (time.perf_counter() - start))
                start = time.perf_counter()
                assert client.ask("workspace/symbol", {"query": "help"})
                times.setdefault("symbol", []).append(1000 * (time.perf_counter() - start))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("--rounds", type=int, default=20)
    options = parser.parse_args()
    # The server would show its text to the user's own daemons too.
    with tempfile.TemporaryDirectory() as os.environ["XDG_RUNTIME_DIR"]:
        for language, wgsl in ("WGSL", True), ("GLSL", False):
            show(language, to_answers(options.program, wgsl, options.rounds))


if __name__ == "__main__":
    main()
