#!/usr/bin/env python3
"""Prints the MiB that daemon and viewer hold after each tenth of many reloads. Linux only.

    memory.py target/release/reglow [RELOADS] [EDIT…]

The edits are `number`, `code` and `texture`, as in save_to_pixel.py.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from save_to_pixel import COLOURS, TOOLS, WHITE, colour_function, png
from screen import running, screen

SIZE = 64


def mebibytes(process: int) -> list[int]:
    """Of a process, then of its children."""
    status = dict(line.split(":") for line in Path(f"/proc/{process}/status").read_text().splitlines())
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    return [int(status["RssAnon"].split()[0]) // 1024, *(size for child in children for size in mebibytes(int(child)))]


def reload(name: str, command: list[str], edit: str, reloads: int) -> None:
    tool = TOOLS[name]
    with tempfile.TemporaryDirectory() as temporary, screen(SIZE, SIZE) as display:
        folder = Path(temporary)
        for file, text in (tool.files | {tool.include: colour_function(True, WHITE, 0, False)}).items():
            (folder / file).write_text(text)
        (folder / "tex.png").write_bytes(png(WHITE, 64))
        with running(command, cwd=folder, env=display.env, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
            samples = []
            for save in range(reloads + 1):
                colour = COLOURS[save % len(COLOURS)] if save else WHITE
                if edit == "texture":
                    (folder / "tex.png").write_bytes(png(colour, 64))
                else:
                    (folder / tool.include).write_text(colour_function(True, colour, save * (edit == "code"), False))
                if not display.wait_for(colour, 20):
                    sys.exit(f"save {save} never showed")
                if save and save % (reloads // 10) == 0:
                    samples.append("+".join(map(str, mebibytes(process.pid))))
            print(f"{name:12}{edit:8}", *samples, flush=True)


def main() -> None:
    reloads, *edits = sys.argv[2:] or ["10000"]
    for edit in edits or ["number", "code", "texture"]:
        reload("reglow-wgsl", [os.path.abspath(sys.argv[1]), "watch", "--no-ui", "--size", f"{SIZE}x{SIZE}"], edit, int(reloads))


if __name__ == "__main__":
    main()
