"""A private X screen whose pixels can be read directly, to watch any viewer from outside."""

import contextlib
import mmap
import os
import signal
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

Rgb = tuple[int, int, int]


def near(got: Sequence[int], want: Sequence[int], tolerance: int = 3) -> bool:
    return all(abs(int(g) - int(w)) <= tolerance for g, w in zip(got, want))


@contextlib.contextmanager
def running(command: Sequence[object], **options: Any) -> Iterator[subprocess.Popen]:
    """Runs a command in its own process group, and ends that group on exit."""
    process = subprocess.Popen([str(word) for word in command], start_new_session=True, **options)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(2)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Screen:
    """Xvfb's frame buffer, an XWD file, mapped into memory."""

    def __init__(self, display: str, xwd: Path) -> None:
        self.env = {**os.environ, "DISPLAY": display}
        self.env.pop("WAYLAND_DISPLAY", None)
        with xwd.open("rb") as file:
            self._memory = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        header = struct.unpack(">25I", self._memory[:100])
        header_bytes, self.width, self.height = header[0], header[4], header[5]
        self._stride = header[12]
        self._start = header_bytes + 12 * header[19]

    def pixel(self, x: int, y: int) -> Rgb:
        at = self._start + y * self._stride + 4 * x
        blue, green, red = self._memory[at : at + 3]
        return red, green, blue

    def area(self, left: int, top: int, right: int, bottom: int) -> list[bytes]:
        """The raw rows of a rectangle, for telling whether it has changed."""
        starts = (self._start + y * self._stride for y in range(top, bottom))
        return [self._memory[start + 4 * left : start + 4 * right] for start in starts]

    def rgb(self) -> bytes:
        """The whole screen, top row first, three bytes a pixel."""
        bgrx = self._memory[self._start : self._start + self.height * self._stride]
        rgb = bytearray(3 * self.width * self.height)
        rgb[0::3], rgb[1::3], rgb[2::3] = bgrx[2::4], bgrx[1::4], bgrx[0::4]
        return bytes(rgb)

    def wait_for(self, colour: Rgb, seconds: float, at: tuple[int, int] | None = None) -> bool:
        """Whether the pixel at `at` (default: the centre) takes `colour` in time."""
        x, y = at or (self.width // 2, self.height // 2)
        deadline = time.perf_counter() + seconds
        while not near(self.pixel(x, y), colour):
            if time.perf_counter() > deadline:
                return False
            time.sleep(0.0002)
        return True


@contextlib.contextmanager
def screen(width: int, height: int) -> Iterator[Screen]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["Xvfb", "-displayfd", 1, "-nolisten", "tcp", "-nocursor", "-noreset"]
        command += ["-fbdir", folder, "-screen", 0, f"{width}x{height}x24"]
        with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            number = server.stdout.readline().decode().strip()
            yield Screen(f":{number}", Path(folder, "Xvfb_screen0"))
