#!/usr/bin/env python3
"""Prints what video in, video out and OSC cost, each beside its floor. Linux only.

    [ROUNDS=3] media.py target/release/reglow [video] [export] [osc]
"""

import bisect
import os
import re
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from screen import running, screen

ROUNDS = int(os.environ.get("ROUNDS", 3))
FFMPEG = ["ffmpeg", "-v", "error", "-y"]
SHOW = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / iResolution.xy); }"
WAVES = """void mainImage(out vec4 o, vec2 p) {
    vec2 q = p / iResolution.y * 9.0;
    for (int i = 1; i <= TURNS; i++) q += sin(q.yx * float(i % 5 + 1) + iTime) / float(i + 1);
    o = vec4(0.5 + 0.5 * sin(q.xyx + vec3(0, 1, 2)), 1);
}"""
# Red counts the frames, and green and blue are the last message's number.
COUNTER = """uniform int u_frame; uniform float k;
void main() { gl_FragColor = vec4(mod(float(u_frame), 256.0), floor(k / 256.0), mod(k, 256.0), 255.0) / 255.0; }"""


def seconds(*commands: Sequence[object]) -> list[float]:
    """The median time of each command. They take turns, so that a busy moment slows them alike."""

    def once(command: Sequence[object]) -> float:
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    return [statistics.median(times) for times in zip(*([once(it) for it in commands] for _ in range(ROUNDS)))]


def peak_mebibytes(command: Sequence[object]) -> int:
    """Of the process itself, without the ffmpeg that it starts."""
    peak = 0
    with running(command) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) // 1024 if found else peak
            time.sleep(0.01)
    return peak


def video(reglow: str) -> None:
    Path("show.glsl").write_text(SHOW)
    source = "testsrc2=s=1920x1080:r=30:d=2,noise=alls=12:allf=t"
    encode = ["-preset", "veryfast", "-b:v", "8M", "-pix_fmt", "yuv420p"]
    subprocess.run([*FFMPEG, "-f", "lavfi", "-i", source, *encode, "2.mp4"], check=True)
    for length in 10, 20:
        subprocess.run([*FFMPEG, "-stream_loop", str(length // 2 - 1), "-i", "2.mp4", "-c", "copy", f"{length}.mp4"], check=True)

    def play(length: int) -> list[object]:
        return [reglow, "render", "show.glsl", f"{length}.mp4", "-o", "o.png", "--size", "64x36", "--fps", 30, "--duration", length]

    decode = [*FFMPEG, "-i", "10.mp4"]
    ours, rgba, bare = seconds(play(10), [*decode, "-pix_fmt", "rgba", "-f", "null", "-"], [*decode, "-f", "null", "-"])
    print(f"300 frames of 1080p as a texture: {ours:.2f} s")
    print(f"  {ours / rgba:.2f}× ffmpeg decoding them to RGBA ({rgba:.2f} s), {ours / bare:.2f}× to YUV ({bare:.2f} s)")
    print("  peak memory:", ", ".join(f"{peak_mebibytes(play(length))} MiB for {length} s" for length in (10, 20)), flush=True)


def export(reglow: str) -> None:
    Path("waves.glsl").write_text(WAVES)
    for turns in 2, 40:
        render = [reglow, "render", "waves.glsl", f"-DTURNS={turns}", "--size", "1280x720", "--frames", 60, "-o"]
        # Uncompressed frames, so that the floor decodes nothing.
        subprocess.run([str(word) for word in [*render, "frames.png", "--animated"]], check=True)
        subprocess.run([*FFMPEG, "-i", "frames.png", "-pix_fmt", "bgra", "-c:v", "rawvideo", "frames.nut"], check=True)
        colours = "scale=out_color_matrix=bt709:out_range=tv:flags=bilinear+accurate_rnd"
        encode = [*FFMPEG, "-i", "frames.nut", "-vf", colours, "-pix_fmt", "yuv420p", "-crf", 17, "-preset", "fast", "o.mp4"]
        both, drawing, encoding = seconds([*render, "o.mp4"], [*render, "o.png"], encode)
        print(f"60 frames of 720p to MP4, {turns} turns a pixel: {both:.2f} s; drawing {drawing:.2f} s, encoding {encoding:.2f} s")
        print(f"  {both / max(drawing, encoding):.2f}× the slower, {both / (drawing + encoding):.2f}× their sum", flush=True)


def osc(reglow: str, messages: int = 5000) -> None:
    Path("counter.frag").write_text(COUNTER)
    command = [reglow, "watch", "counter.frag", "--no-ui", "--size", "256x256", "--osc", 0]
    with (
        screen(256, 256) as display,
        running(command, env=display.env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process,
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender,
    ):
        port = next(int(line.rsplit(":", 1)[1]) for line in process.stderr if "listening for OSC" in line)
        while display.pixel(128, 128)[0] < 30:
            time.sleep(0.01)
        sent: list[float] = []
        frames: list[tuple[float, int]] = []
        start, last = time.perf_counter(), None
        while (now := time.perf_counter()) < start + messages / 1000 + 0.5:
            if len(sent) < min(messages, (now - start) * 1000):
                sent.append(now)
                sender.sendto(b"/k\0\0,f\0\0" + struct.pack(">f", len(sent)), ("127.0.0.1", port))
            if (pixel := display.pixel(128, 128)) != last:
                last = pixel
                frames.append((now, pixel[1] * 256 + pixel[2]))
            time.sleep(0.0001)
    times, shown = [time for time, _ in frames], [number for _, number in frames]
    if shown[-1] != messages:
        sys.exit(f"message {messages} never showed")
    firsts = [bisect.bisect_left(shown, number + 1) for number in range(messages)]
    waits = Counter(first - bisect.bisect(times, when) + 1 for first, when in zip(firsts, sent))
    delays = sorted(1000 * (times[first] - when) for first, when in zip(firsts, sent))
    print(f"{messages} OSC messages, 1,000 a second, at {len(frames) / (times[-1] - times[0]):.0f} frames a second")
    print("  shown in frame", ", ".join(f"{frame}: {count / messages:.1%}" for frame, count in sorted(waits.items())))
    print(f"  median {statistics.median(delays):.1f} ms, 99th percentile {delays[messages * 99 // 100]:.1f} ms", flush=True)


def main() -> None:
    reglow, parts = os.path.abspath(sys.argv[1]), {part.__name__: part for part in (video, export, osc)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[2:] or parts:
            parts[name](reglow)


if __name__ == "__main__":
    main()
