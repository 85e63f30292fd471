"""Writes build/compile_commands.json. A file can be given as TARGET:FILE."""

import json
import sys
from pathlib import Path

build = Path("build").resolve()
build.mkdir(exist_ok=True)
flags = [word.replace("ROOT", str(build.parent)) for word in sys.argv[1:] if word.startswith("-")]
entries = []
for word in sys.argv[1:]:
    if not word.startswith("-"):
        target, _, name = word.rpartition(":")
        path = str(build.parent / name)
        compiler = "cc" if name.endswith(".c") else "c++"
        output = f"CMakeFiles/{target or 'app'}.dir/{name}.o"
        entries.append({"directory": str(build), "file": path, "arguments": [compiler, *flags, "-o", output, "-c", path]})
(build / "compile_commands.json").write_text(json.dumps(entries, indent=1))
