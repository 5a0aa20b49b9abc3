#!/usr/bin/env python3
"""Times the window's pin on the ray marchers in marchers/, from the key or the click to the values on the screen.

    pin.py target/release/reglow

  compile   what the marcher adds to a `render` of a few pixels, with the driver's cache off
  frame     one more frame of `render`, at the scene's size in the window
  first     from `X` to the first values in the card, and that as a multiple of the compile
  move      from a click on another pixel to its values, and by how much that exceeds two frames
  probes    how many were drawn before there was a pin, and how many were compiled for all the moves: both should be 0
"""

import ctypes
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from edits import MARCHERS
from screen import Screen, near, running, screen
from wide import timed

WIDTH, HEIGHT, SCALE = 640, 360, 0.25
MOVES = 15
FRAMES = 20
MAIN = "@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(picture(uv), 1.0); }\n"
BLANK = "fn picture(uv: vec2f) -> vec3f { return vec3f(uv, 0.0); }\n"

# While the pin is on the right, its card is on the left. These pixels are on the card only once it has its values.
CARD = (28, 29, 35)
CARD_EDGE = (12, 200)
VALUES = (10, 42, 370, HEIGHT - 10)


class Hands:
    """The keys and the pointer of a screen, through XTest."""

    def __init__(self, display: Screen) -> None:
        self._x, self._test = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        self._x.XOpenDisplay.restype = ctypes.c_void_p
        self._display = ctypes.c_void_p(self._x.XOpenDisplay(display.env["DISPLAY"].encode()))

    def focus(self) -> None:
        """Gives the keys to the window under the pointer, as a window manager would."""
        root, window = ctypes.c_ulong(self._x.XDefaultRootWindow(self._display)), ctypes.c_ulong()
        unused = [ctypes.byref(ctypes.c_ulong()) for _ in range(6)]
        self._x.XQueryPointer(self._display, root, unused[0], ctypes.byref(window), *unused[1:])
        self._x.XSetInputFocus(self._display, window, 0, ctypes.c_ulong(0))

    def point(self, x: int, y: int) -> None:
        self._test.XTestFakeMotionEvent(self._display, -1, x, y, 0)
        self._x.XFlush(self._display)

    def click(self) -> None:
        self._tap(self._test.XTestFakeButtonEvent, 1)

    def press(self, key: str) -> None:
        self._tap(self._test.XTestFakeKeyEvent, self._x.XKeysymToKeycode(self._display, ord(key)) & 0xFF)

    def close(self) -> None:
        self._x.XCloseDisplay(self._display)

    def _tap(self, send: Callable[..., object], code: int) -> None:
        for is_down in 1, 0:
            send(self._display, code, is_down, 0)
        self._x.XFlush(self._display)


def until(is_done: Callable[[], bool]) -> None:
    deadline = time.perf_counter() + 30
    while not is_done():
        assert time.perf_counter() < deadline, "the card never changed"
        time.sleep(0.001)


def render(program: str, shader: Path, size: str, frames: int = 1) -> float:
    command = [program, "render", shader, "-o", shader.with_suffix(".png"), "--size", size, "--frames", str(frames)]
    return min(timed(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(2))


def measure(program: str, marcher: str, folder: Path) -> str:
    shader, blank, trace = folder / "a.wgsl", folder / "blank.wgsl", folder / "trace.json"
    shader.write_text(marcher + MAIN)
    blank.write_text(BLANK + MAIN)
    compiling = render(program, shader, "2x2") - render(program, blank, "2x2")
    size = f"{WIDTH * SCALE:.0f}x{HEIGHT * SCALE:.0f}"
    frame = (render(program, shader, size, 1 + FRAMES) - render(program, shader, size)) / FRAMES

    def spans(name: str) -> int:
        return sum(json.loads(line.lstrip(","))["name"] == name for line in trace.read_text().splitlines()[1:])

    watch = [program, "watch", shader, "--json", "--trace", trace, "--size", f"{WIDTH}x{HEIGHT}", "--scale", SCALE]
    with screen(WIDTH, HEIGHT) as display, running(watch, env=display.env, stdout=subprocess.PIPE) as process:
        next(line for line in process.stdout or [] if json.loads(line)["event"] == "presented")
        hands = Hands(display)
        hands.point(500, 250)
        hands.focus()
        hands.press(" ")
        time.sleep(4)
        drawn_before = spans("probe")
        first = timed(lambda: (hands.press("x"), until(lambda: near(display.pixel(*CARD_EDGE), CARD, 8))))
        compiled, moves = spans("compile probe"), []
        for move in range(MOVES):
            hands.point(420 + 13 * move, 200 + 60 * (move % 2))
            time.sleep(0.3)
            before = display.area(*VALUES)
            moves.append(timed(lambda: (hands.click(), until(lambda: display.area(*VALUES) != before))))
        hands.close()
        move = statistics.median(moves)
        return (
            f"compile {compiling:5.0f} ms   frame {frame:5.1f} ms   first {first:5.0f} ms ({first / compiling:.1f}×)   "
            f"move {move:5.1f} ms ({move - 2 * frame:+.1f})   probes {drawn_before}, {spans('compile probe') - compiled}"
        )


def main() -> None:
    os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
    for path in sorted(MARCHERS.glob("*.wgsl")):
        with tempfile.TemporaryDirectory() as folder:
            print(f"{path.stem:9}", measure(os.path.abspath(sys.argv[1]), path.read_text(), Path(folder)), flush=True)


if __name__ == "__main__":
    main()
