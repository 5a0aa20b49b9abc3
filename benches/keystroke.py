#!/usr/bin/env python3
"""Times the language server from outside, as an editor sees it.

    keystroke.py target/release/reglow

  diagnostics   from sending one changed line of a 2,000-line shader to the diagnostics of that version: `error` breaks
                the line, `fix` mends it, and no text repeats an earlier one; in the rows `uniform`, every function
                reads one, so that none can be skipped
  pixel         from a keystroke to the new colour on the screen, in turn with saves of the same kind of edit to the
                same window; the shaders and edits are those of save_to_pixel.py
"""

import argparse
import contextlib
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from save_to_pixel import COLOURS, SIZE, TOOLS, WHITE, colour_function, png
from screen import running, screen

LINES = 2000
FUNCTION_LINES = 10


class Editor:
    def __init__(self, server: subprocess.Popen, file: Path) -> None:
        self._server, self._uri, self._version = server, file.as_uri(), 0
        self._send("initialize", {"rootUri": file.parent.as_uri(), "capabilities": {}}, id=1)
        self._send("initialized", {})
        document = {"uri": self._uri, "languageId": "", "version": 0, "text": file.read_text()}
        self._send("textDocument/didOpen", {"textDocument": document})
        assert not self.diagnostics()

    def _send(self, method: str, params: dict[str, Any], **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()

    def _receive(self) -> dict[str, Any]:
        length = int(self._server.stdout.readline().split(b":")[1])
        return json.loads(self._server.stdout.read(length + 2))

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        self._send(method, {"textDocument": {"uri": self._uri}, **params}, id=2)
        while (message := self._receive()).get("id") != 2:
            pass
        return message["result"]

    def type(self, text: str, line: int | None = None) -> None:
        """Replaces one line, or the whole text."""
        self._version += 1
        change: dict[str, Any] = {"text": text}
        if line is not None:
            change["range"] = {"start": {"line": line, "character": 0}, "end": {"line": line + 1, "character": 0}}
        document = {"uri": self._uri, "version": self._version}
        self._send("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def diagnostics(self) -> list[Any]:
        """Waits for those of the latest text."""
        while True:
            params = self._receive().get("params", {})
            if (params.get("uri"), params.get("version")) == (self._uri, self._version):
                return params["diagnostics"]


@contextlib.contextmanager
def editor(program: str, file: Path) -> Iterator[Editor]:
    with running([program, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        yield Editor(server, file)


def long_shader(wgsl: bool, scale: str = "43.7") -> list[str]:
    """Functions of ten lines, every one of which the entry point needs."""
    var, vec2 = ("var", "vec2f") if wgsl else ("float", "vec2")
    count = LINES // FUNCTION_LINES - 1
    lines: list[str] = []
    for index in range(count):
        lines.append(f"fn part{index}(p: vec2f) -> f32 {{" if wgsl else f"float part{index}(vec2 p) {{")
        lines.append(f"    {var} n = {f'part{index - 1}(p.yx)' if index % 20 else 'p.x'};")
        lines.append(f"    n = fract(sin(dot(p, {vec2}(n, {index}.5))) * {scale});")
        lines.append("    // The far side is darker.")
        lines += ["    if (n > 0.5) {", f"        n = mix(n, length(p), 0.{index + 1});", "    }"]
        lines += ["    return clamp(n + p.y, 0.0, 1.0);", "}", ""]
    total = " + ".join(f"part{index}(p)" for index in range(count) if index % 20 == 19 or index == count - 1)
    if wgsl:
        lines += ["@fragment fn fs(@location(0) p: vec2f) -> @location(0) vec4f {", f"    return vec4f({total});", "}"]
    else:
        lines += ["void main() {", "    vec2 p = gl_FragCoord.xy;", f"    gl_FragColor = vec4({total});", "}"]
    return lines + [""] * (LINES - len(lines))


def to_diagnostics(program: str, wgsl: bool, keystrokes: int, reads_uniform: bool) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"error": [], "fix": []}
    with tempfile.TemporaryDirectory() as temporary:
        file = Path(temporary, "main.wgsl" if wgsl else "main.frag")
        uniform = "var<uniform> u_time: f32; " if wgsl else "uniform float u_time; "
        file.write_text(uniform + "\n".join(long_shader(wgsl, "u_time") if reads_uniform else long_shader(wgsl)) + "\n")
        file.with_name("reglow.toml").write_text(f'[[pass]]\neffect = "{file.name}"\n')
        with editor(program, file) as client:
            for keystroke in range(keystrokes):
                line = random.randrange(LINES // FUNCTION_LINES - 1) * FUNCTION_LINES + 7
                for kind, name in ("error", "q"), ("fix", "p"):
                    time.sleep(0.05)
                    start = time.perf_counter()
                    client.type(f"    return clamp(n + {name}.y, 0.0, {keystroke + 2}.0);\n", line)
                    assert bool(client.diagnostics()) == (kind == "error")
                    times[kind].append(1000 * (time.perf_counter() - start))
    return times


def to_pixel(program: str, wgsl: bool, edit: str, keystrokes: int) -> dict[str, list[float]]:
    """The editor has a file open only for the keystrokes, so that the saves have the machine to themselves."""
    tool = TOOLS["reglow-wgsl" if wgsl else "reglow-glsl"]
    times: dict[str, list[float]] = {"keystroke": [], "save": []}
    shape = random.getrandbits(32)
    with tempfile.TemporaryDirectory() as temporary, screen(SIZE, SIZE) as display:
        folder = Path(temporary)
        file = folder / tool.include
        for name, text in {**tool.files, tool.include: colour_function(wgsl, WHITE, shape, False)}.items():
            (folder / name).write_text(text)
        (folder / "tex.png").write_bytes(png(WHITE, 64))
        with running([program, *tool.arguments], cwd=folder, env=display.env, stdout=subprocess.DEVNULL):
            assert display.wait_for(WHITE, 20)
            for kind in ["save", "keystroke"] * 2:
                with editor(program, file) if kind == "keystroke" else contextlib.nullcontext() as client:
                    # The first of a run, which connects or makes numbers tunable, is not counted.
                    for number in range(keystrokes // 2 + 1):
                        colour = next(it for it in random.sample(COLOURS, 2) if not display.wait_for(it, 0.1))
                        shape += edit == "code"
                        text = colour_function(wgsl, colour, shape, False)
                        if client:
                            start = time.perf_counter()
                            client.type(text)
                        else:
                            with file.open("w") as out:
                                out.write(text)
                                out.flush()
                                start = time.perf_counter()
                        assert display.wait_for(colour, 8)
                        times[kind] += [1000 * (time.perf_counter() - start)] * (number > 0)
                time.sleep(0.3)
    return times


def show(title: str, times: dict[str, list[float]]) -> None:
    for kind, values in times.items():
        print(f"{title:26}{kind:15} median {statistics.median(values):6.1f} ms   worst {max(values):6.1f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("--keystrokes", type=int, default=40)
    parser.add_argument("--only", choices=["diagnostics", "pixel"])
    options = parser.parse_args()
    # The server would show its text to the user's own daemons too.
    with tempfile.TemporaryDirectory() as os.environ["XDG_RUNTIME_DIR"]:
        for language, wgsl in ("WGSL", True), ("GLSL", False):
            for kind in ("diagnostics", "uniform") * (options.only != "pixel"):
                show(f"{kind}, {language}", to_diagnostics(options.program, wgsl, options.keystrokes, kind == "uniform"))
            for edit in ("number", "code") * (options.only != "diagnostics"):
                show(f"pixel, {language}, {edit}", to_pixel(options.program, wgsl, edit, options.keystrokes))


if __name__ == "__main__":
    main()
