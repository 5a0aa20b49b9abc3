#!/usr/bin/env python3
"""Times save-to-pixel on the ray marchers in marchers/, beside the floor that the variable FLOOR names.

    edits.py target/release/reglow

  code    an expression changes
  first   then a float anywhere in the shader, for the first time
  again   then that float once more
  bound   then the number of steps in the first loop

Each edit also sets the colour of a dot, by which it is seen. Edits are as far apart as a quick person's, and none repeats
an earlier one.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from save_to_pixel import COLOURS, TOOLS, WHITE, png
from screen import Rgb, running, screen

MARCHERS = Path(__file__).parent / "marchers"
WIDTH, HEIGHT = 256, 144
EDITS = ["code", "first", "again", "bound"]
PAUSE = 1.5


def edited(marcher: str, shape: int, edit: str, colour: Rgb) -> str:
    """`shape` picks the dot's expression, and the float that is edited."""
    pick, grain = random.Random(shape), "uv.x"
    for _ in range(8):
        grain = f"{pick.choice(['abs', 'fract'])}({grain} {pick.choice('+-*')} uv.{pick.choice('xy')})"
    if edit != "code":
        end = pick.choice(list(re.finditer(r"\d\.\d*[1-9]", marcher))).end()
        marcher = f"{marcher[:end]}{random.randrange(1, 999):04}{marcher[end:]}"
    if edit == "bound":
        marcher = re.sub(r"i < (\d\d);", lambda found: f"i < {int(found[1]) + 1};", marcher, count=1)
    channels = ", ".join(f"{channel / 255 + random.uniform(1e-5, 1e-4):.8f}" for channel in colour)
    dot = f"vec3f({channels}) + 1e-6 * fract({grain})"
    return f"{marcher}\nfn color(uv: vec2f) -> vec3f {{ return select(picture(uv), {dot}, length(uv - 0.5) < 0.05); }}\n"


def measure(command: list[object], marcher: str, rounds: int, pause: float) -> dict[str, float]:
    """The median for each kind of edit, in milliseconds."""
    times: dict[str, list[float]] = {edit: [] for edit in EDITS}
    shape = random.getrandbits(32)
    with tempfile.TemporaryDirectory() as temporary, screen(WIDTH, HEIGHT) as display:
        folder = Path(temporary)
        file = folder / "color.wgsl"
        for name, text in {**TOOLS["floor"].files, **TOOLS["reglow-wgsl"].files}.items():
            (folder / name).write_text(text)
        (folder / "tex.png").write_bytes(png(WHITE, 64))
        file.write_text(edited(marcher, shape, "code", WHITE))
        with running(command, cwd=folder, env=display.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            assert display.wait_for(WHITE, 30), "the shader never showed"
            for save, edit in enumerate(EDITS * rounds):
                shape += edit == "code"
                colour = COLOURS[save % len(COLOURS)]
                time.sleep(pause)
                file.write_text(edited(marcher, shape, edit, colour))
                start = time.perf_counter()
                assert display.wait_for(colour, 30), f"an edit ({edit}) never showed"
                times[edit].append(1000 * (time.perf_counter() - start))
    return {edit: statistics.median(some) for edit, some in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    watch = [options.program, "watch", ".", "--no-ui", "--size", f"{WIDTH}x{HEIGHT}"]
    for path in sorted(MARCHERS.glob("*.wgsl")):
        ours = measure(watch, path.read_text(), options.rounds, PAUSE)
        # The floor does the same work for every edit, and none between edits.
        floor = statistics.median(measure([os.environ["FLOOR"], WIDTH, HEIGHT], path.read_text(), 2, 0.1).values())
        columns = (f"{edit} {ms:5.0f} ms ({ms / floor:.2f})" for edit, ms in ours.items())
        print(f"{path.stem:9} floor {floor:5.0f} ms", *columns, sep="   ", flush=True)


if __name__ == "__main__":
    main()
