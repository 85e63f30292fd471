"""Lints a file through the plugin, and compares the findings with its `// expect` markers.

usage: expect.py --plugin=FILE [--config=YAML] CHECK[,CHECK...] SOURCE [COMPILER FLAGS]

`// expect` wants a warning on its line, and `// expect: TEXT` one that contains TEXT. Any other
warning, and any error, fails the test. The checks are named without their prefix; `all` is `*`.
The command line, beside the plugin, must also print the same with and without its shortcuts.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MARKER = re.compile(r"// expect(?:: (.*))?$")
WARNING = re.compile(r"^(.+?):(\d+):\d+: (?:warning|error): (.*)$", re.MULTILINE)


def globs_for(checks: str) -> str:
    return "-*,poolguard-*" if checks == "all" else ",".join(["-*", *(f"poolguard-{name}" for name in checks.split(","))])


def flags_for(source: Path, flags: list[str]) -> list[str]:
    return ["-w", *(["-std=c++20"] if source.suffix != ".c" else []), *flags]


def lint(plugin: str, checks: str, source: Path, flags: list[str], config: str = "{}") -> list[tuple[int, str]]:
    """The line and the text of each warning. One in another file has line 0."""
    command = ["clang-tidy", f"--load={plugin}", f"--config={config}", f"--checks={globs_for(checks)}"]
    command += ["--header-filter=.*", str(source), "--", *flags_for(source, flags)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    print(done.stdout, done.stderr)
    if done.returncode:
        sys.exit(f"clang-tidy exited with {done.returncode}")
    return [(int(line) if source.samefile(path) else 0, text) for path, line, text in WARNING.findall(done.stdout)]


def gate(plugin: str, checks: str, source: Path, flags: list[str], exhaustive: bool) -> str:
    """With the shortcuts the file is listed twice, so that it is parsed on shared headers."""
    compiler = "cc" if source.suffix == ".c" else "c++"
    variants: list[list[str]] = [[]] if exhaustive else [[], ["-DLISTED_AGAIN"]]
    words = [[compiler, *flags_for(source, flags), *variant, "-c", str(source)] for variant in variants]
    with tempfile.TemporaryDirectory() as build:
        entries = [{"directory": str(Path.cwd()), "file": str(source), "arguments": each} for each in words]
        Path(build, "compile_commands.json").write_text(json.dumps(entries))
        command = [str(Path(plugin).parent.parent / "bin/poolguard"), "check", "-p", build, "-j1"]
        command += [f"--checks={globs_for(checks)}", "--exhaustive" if exhaustive else "--no-cache"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return done.stdout


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--plugin", required=True)
    parser.add_argument("--config", default="{}")
    parser.add_argument("checks")
    parser.add_argument("source", type=Path)
    parser.add_argument("flags", nargs=argparse.REMAINDER)
    args = parser.parse_args()

    found = lint(args.plugin, args.checks, args.source, args.flags, args.config)
    problems = []
    for number, line in enumerate(args.source.read_text().splitlines(), 1):
        if marker := MARKER.search(line):
            match = next((f for f in found if f[0] == number and (marker[1] or "") in f[1]), None)
            if match:
                found.remove(match)
            else:
                problems.append(f"{args.source.name}:{number}: missing: {line.strip()}")
    problems += [f"{args.source.name}:{number}: unexpected: {text}" for number, text in found]
    quick, thorough = (gate(args.plugin, args.checks, args.source, args.flags, exhaustive) for exhaustive in (False, True))
    if quick != thorough:
        problems.append(f"the shortcuts print\n{quick}but --exhaustive prints\n{thorough}")
    print("\n".join(problems), file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
