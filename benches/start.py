#!/usr/bin/env python3
"""Times the first frame of one shader beside the floor's, then the processor time of a window left alone. Linux only.

    FLOOR=PATH start.py target/release/reglow
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from save_to_pixel import SIZE, TOOLS, WHITE, colour_function, png
from screen import running, screen

STARTS = 9
QUIET = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)


def ticks(group: int) -> int:
    """Of every process in a group."""
    total = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = stat.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        total += int(fields[11]) + int(fields[12]) if int(fields[2]) == group else 0
    return total


def start(name: str, program: str, linger: float) -> tuple[float, float]:
    """The ms to the first frame, and the ms of processor time in the `linger` seconds that follow a pause."""
    tool = TOOLS[name]
    include = colour_function(tool.include.endswith("wgsl"), WHITE, random.getrandbits(32), heavy=False)
    with tempfile.TemporaryDirectory() as folder, screen(SIZE, SIZE) as display:
        for file, text in (tool.files | {tool.include: include}).items():
            Path(folder, file).write_text(text)
        Path(folder, "tex.png").write_bytes(png(WHITE, 64))
        began = time.perf_counter()
        with running([os.path.abspath(program), *tool.arguments], cwd=folder, env=display.env, **QUIET) as process:
            if not display.wait_for(WHITE, 20):
                sys.exit(f"{name} never drew")
            first = time.perf_counter() - began
            time.sleep(linger)
            before = ticks(process.pid)
            time.sleep(linger)
            return 1000 * first, 1000 * (ticks(process.pid) - before) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    programs = dict.fromkeys(["reglow-wgsl", "reglow-glsl", "reglow-ui"], sys.argv[1]) | {"floor": os.environ["FLOOR"]}
    for name, program in programs.items():
        first = statistics.median(start(name, program, 0)[0] for _ in range(STARTS))
        print(f"{name:12} first frame {first:6.1f} ms   processor in 5 still seconds {start(name, program, 5)[1]:4.0f} ms", flush=True)


if __name__ == "__main__":
    main()
