"""Times diagnostics after an edit in stock clangd and in poolguard-clangd, turn and turn about.

usage: latency.py BUILD SOURCE [CLANGD OPTIONS]

BUILD is poolguard's build directory. SOURCE belongs to a project in which `poolguard init` has run.
"""

import os
import statistics
import sys
import time
from pathlib import Path

from lsp import Editor

EDITS = 15


def processor_seconds(editor: Editor) -> float:
    fields = Path(f"/proc/{editor.server.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    source, options = Path(sys.argv[2]), sys.argv[3:]
    text = source.read_bytes().decode()
    with Editor("clangd-22", *options) as stock, Editor(f"{sys.argv[1]}/bin/poolguard-clangd", *options) as ours:
        waited: dict[Editor, list[float]] = {stock: [], ours: []}
        worked: dict[Editor, list[float]] = {stock: [], ours: []}
        for editor in waited:
            found = [each for each in editor.show(source) if each.get("code", "").startswith("poolguard-")]
        for edit in range(EDITS):
            for editor in (stock, ours) if edit % 2 else (ours, stock):
                start, used = time.perf_counter(), processor_seconds(editor)
                editor.show(source, f"{text}\nint edit{edit}() {{ return {edit}; }}\n")
                waited[editor].append(time.perf_counter() - start)
                worked[editor].append(processor_seconds(editor) - used)

    print(f"{source.name}: {len(text.splitlines())} lines, {len(found)} findings, medians of {EDITS} edits")
    for name, seconds in ("elapsed", waited), ("processor", worked):
        theirs, own = statistics.median(seconds[stock]), statistics.median(seconds[ours])
        print(f"{name:10} clangd {theirs:.3f} s, poolguard-clangd {own:.3f} s, ratio {own / theirs:.2f}")


if __name__ == "__main__":
    main()
