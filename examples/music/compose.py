#!/usr/bin/env python3
"""Writes tune.ogg beside this file: four bars of drums, bass and a plucked melody, which loop. Needs ffmpeg."""

import math
import random
import subprocess
from array import array
from collections.abc import Callable
from pathlib import Path

RATE = 44_100
BEAT = 0.5
# The bass note of each bar, and its melody in eighths, as MIDI note numbers.
BARS = [
    (33, [69, 76, 72, 76, 81, 76, 72, 71]),
    (29, [69, 77, 72, 77, 81, 79, 77, 72]),
    (36, [67, 76, 72, 76, 79, 84, 79, 76]),
    (31, [67, 74, 71, 74, 79, 77, 74, 71]),
]

Voice = Callable[[float], float]


def hertz(note: int) -> float:
    return 440 * 2 ** ((note - 69) / 12)


def drum(t: float) -> float:
    return 0.5 * math.sin(math.tau * (48 * t + 3 * (1 - math.exp(-35 * t)))) * math.exp(-10 * t)


def noise(loudness: float, decay: float) -> Voice:
    return lambda t: loudness * random.uniform(-1, 1) * math.exp(-decay * t)


def string(note: int, loudness: float, decay: float) -> Voice:
    """Its higher harmonics die sooner."""
    phase = math.tau * hertz(note)
    return lambda t: loudness * sum(math.sin(phase * n * t) * math.exp(-decay * n * t) / n for n in range(1, 7))


def main() -> None:
    random.seed(1)
    frames = round(len(BARS) * 4 * BEAT * RATE)
    samples = array("f", bytes(8 * frames))

    def play(beat: float, seconds: float, voice: Voice, right: float = 0.5) -> None:
        length = round(seconds * RATE)
        for index in range(length):
            level = voice(index / RATE) * min(1, index / 60, (length - index) / 600)
            frame = (round(beat * BEAT * RATE) + index) % frames
            samples[2 * frame] += level * math.sqrt(1 - right)
            samples[2 * frame + 1] += level * math.sqrt(right)

    for bar, (bass, melody) in enumerate(BARS):
        for eighth, note in enumerate(melody):
            beat = 4 * bar + eighth / 2
            play(beat, 0.8, string(note, 0.16, 4), 0.3)
            play(beat + 0.75, 0.8, string(note, 0.05, 5), 0.9)
            if eighth % 2:
                play(beat, 0.24, string(bass + 12, 0.25, 3))
                play(beat, 0.1, noise(0.08, 60), 0.7)
            else:
                play(beat, 0.4, drum)
            if eighth % 4 == 2:
                play(beat, 0.25, noise(0.2, 20))

    source = ["-f", "f32le", "-ar", str(RATE), "-ac", "2", "-i", "-"]
    output = ["-q:a", "1", "-fflags", "+bitexact", str(Path(__file__).resolve().with_name("tune.ogg"))]
    subprocess.run(["ffmpeg", "-v", "error", "-y", *source, *output], input=samples.tobytes(), check=True)


if __name__ == "__main__":
    main()
