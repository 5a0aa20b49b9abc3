#!/usr/bin/env python3
"""Times large inputs through each command. All figures are medians, in ms.

    wide.py target/release/reglow [PROJECT…]

  check, render   the whole process, on a cold start
  frame           one more frame of `render`
  built           from closing a saved file to the `built` event of `daemon` alone
  watch, view     from closing it to the `presented` event of `watch`, and of `view` beside a daemon

With `nodes-10000` come rows for edits in that scene, each timed to the pixel. Those of `set` include its own process.
Each node has a uniform there, which makes a frame dearer, so that is measured anew.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from inputs import PROJECTS, Project
from nodes import edits
from screen import running, screen

SIZE = 512
REPEATS = 5
FRAMES = 10


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


class Bench:
    def __init__(self, program: str, project: Project, folder: Path) -> None:
        self.program, self.project, self.folder, self.saves = program, project, folder, 0
        for name, content in (project.files | {project.edited: project.version(0)}).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def once(self, *words: str) -> float:
        def run() -> None:
            subprocess.run([self.program, *words], cwd=self.folder, check=True, capture_output=True)

        return statistics.median(timed(run) for _ in range(3))

    def render(self, frames: int) -> float:
        return self.once("render", "-o", "out.png", "--size", f"{SIZE}x{SIZE}", "--frames", str(frames))

    def reloads(self, event: str, *words: str) -> float:
        quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "cwd": self.folder}
        with screen(SIZE, SIZE) as display, running([self.program, *words, "--json"], env=display.env, **quiet) as process:

            def wait() -> None:
                next(line for line in process.stdout or [] if json.loads(line)["event"] == event)

            wait()
            return statistics.median(self.save(wait) for _ in range(REPEATS))

    def save(self, wait: Callable[[], None]) -> float:
        self.saves += 1
        content = self.project.version(self.saves)
        time.sleep(0.3)
        with (self.folder / self.project.edited).open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            return timed(lambda: (file.close(), wait()))

    def row(self) -> list[float]:
        window = ["--size", f"{SIZE}x{SIZE}", "--no-ui"]
        first = self.render(1)
        row = [self.once("check"), first, (self.render(1 + FRAMES) - first) / FRAMES]
        row += [self.reloads("built", "daemon"), self.reloads("presented", "watch", *window)]
        with running([self.program, "daemon"], cwd=self.folder, stdout=subprocess.DEVNULL):
            return [*row, self.reloads("presented", "view", *window)]


def main() -> None:
    program, *names = sys.argv[1:]
    print(" " * 14 + "".join(f"{title:>9}" for title in ["check", "render", "frame", "built", "watch", "view"]))
    for name in names or PROJECTS:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(os.path.abspath(program), PROJECTS[name](), Path(folder))
            row = bench.row()
            print(f"{name:14}" + "".join(f"{ms:9.1f}" for ms in row), flush=True)
            if name == "nodes-10000":
                times = edits(bench.program, bench.folder)
                frame = (bench.render(1 + FRAMES) - bench.render(1)) / FRAMES
                print(f"  {'with a uniform in each node':30}{frame:9.1f}")
                for edit, ms in times.items():
                    print(f"  {edit:48}{ms:9.1f}   {ms / frame:.1f} frames", flush=True)


if __name__ == "__main__":
    main()
