"""Edits in a scene of 10,000 nodes, from the edit to the pixel. `wide.py` prints these rows."""

import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from inputs import grid
from screen import Rgb, running, screen

COUNT = 10_000
SIZE = 512
REPEATS = 9
SHADER = "var<uniform> green: f32;\n@fragment fn fs() -> @location(0) vec4f {{ return vec4f({red}, green, 1, 1); }}"
# The first node is the one in the bottom left corner.
CORNER = (2, SIZE - 3)


def edits(program: str, folder: Path) -> dict[str, float]:
    """The median time of each kind of edit, in ms."""
    scene = grid(COUNT, lambda _: "a.wgsl").replace("scale = ", "uniforms = { green = 0.0 }\nscale = ")
    (folder / "reglow.toml").write_text(scene)
    (folder / "a.wgsl").write_text(SHADER.format(red=0.5))
    command = [program, "watch", "--no-ui", "--json", "--size", f"{SIZE}x{SIZE}"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
    with screen(SIZE, SIZE) as display, running(command, env=display.env, **quiet):

        def median(prepare: Callable[[bool], tuple[Callable[[], object], Rgb]]) -> float:
            """`prepare` gives an edit and the colour that it leads to. An even number of edits undoes itself."""
            times = []
            for turn in range(REPEATS + 1):
                time.sleep(0.3)
                edit, colour = prepare(turn % 2 == 0)
                start = time.perf_counter()
                edit()
                if not display.wait_for(colour, 30, CORNER):
                    raise TimeoutError(f"the corner is {display.pixel(*CORNER)}, not {colour}")
                times.append(1000 * (time.perf_counter() - start))
            return statistics.median(times[1:])

        def saving(name: str, text: str) -> Callable[[], None]:
            file = (folder / name).open("w")
            file.write(text)
            file.flush()
            return file.close

        def setting(name: str, value: int) -> Callable[[], object]:
            return lambda: subprocess.Popen([program, "set", name, str(value)], cwd=folder)

        display.wait_for((128, 0, 255), 60, CORNER)
        moved = scene.replace("translation = [-0.99,", "translation = [-9.99,", 1)
        return {
            "number": median(lambda on: (saving("a.wgsl", SHADER.format(red=0.8 if on else 0.5)), (204 if on else 128, 0, 255))),
            "moved node": median(lambda on: (saving("reglow.toml", moved if on else scene), (0, 0, 0) if on else (128, 0, 255))),
            "set of one": median(lambda on: (setting("quad:green", int(on)), (128, 255 * on, 255))),
            "set of all": median(lambda on: (setting("green", int(on)), (128, 255 * on, 255))),
        }
