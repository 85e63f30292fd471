"""Fixes a copy of a program with stock clang-tidy, then builds and runs it with GCC and Clang.

usage: apply.py --build=DIR --work=DIR [--option=KEY=VALUE...] SOURCE [FLAG...]

Every finding of all sixteen checks must be marked on its line, as `// TIER: CHECK[, TIER: CHECK]`:

  safe     the warning carries the fix
  unsafe   a note carries it
  shared   another finding's fix settles this one too
  unfixed  there is no fix

A finding in a header is marked on the line that includes it.
After `--fix-notes` only the unfixed findings may remain, and a second pass must change nothing.
The fixed text goes through FileCheck if the source has FIXED lines. `-l` and `-W` flags are for
the build alone.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
MARKER = re.compile(r"\b(safe|unsafe|shared|unfixed): ([a-z-]+)")
Findings = Counter[tuple[int, str, str]]
GCC_SPELLING = {"-fdelayed-template-parsing": "-Wno-template-body"}


def marked(source: Path) -> Findings:
    lines = enumerate(source.read_text().splitlines(), 1)
    return Counter((n, tier, check) for n, line in lines for tier, check in MARKER.findall(line.partition("//")[2]))


def fix(source: Path, build: Path, options: dict[str, str], flags: list[str]) -> Findings:
    """Applies every fix, and returns each finding's line, tier and check."""
    before, export = source.read_bytes(), source.with_suffix(".yaml")
    export.write_text("")
    config = json.dumps({"Checks": "-*,poolguard-*", "CheckOptions": options})
    command = ["clang-tidy", f"--load={build}/lib/poolguard-tidy.so", f"--config={config}", "--fix-notes"]
    subprocess.run([*command, f"--export-fixes={export}", str(source), "--", "-w", *flags], check=True)
    found: Findings = Counter()
    for entry in export.read_text().split("- DiagnosticName:")[1:]:
        warning, _, notes = entry.partition("Notes:")
        offset = int(warning.split("FileOffset:")[1].split()[0])
        if (name := Path(warning.split("FilePath:")[1].split("'")[1]).name) != source.name:
            offset = before.index(f'{name}"'.encode())
        tier = "safe" if "ReplacementText" in warning else "unsafe" if "ReplacementText" in notes else "unfixed"
        found[before[:offset].count(b"\n") + 1, tier, warning.split()[0].removeprefix("poolguard-")] += 1
    return found


def compare(stage: str, expected: Findings, found: Findings) -> None:
    problems = [f"{stage}: missing {each}" for each in expected - found]
    problems += [f"{stage}: unexpected {each}" for each in found - expected]
    if problems:
        sys.exit("\n".join(problems))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--option", action="append", default=[])
    parser.add_argument("source", type=Path)
    parser.add_argument("flags", nargs=argparse.REMAINDER)
    args = parser.parse_args()

    args.work.mkdir(parents=True, exist_ok=True)
    copy = Path(shutil.copy(args.source, args.work))
    shutil.copytree(Path(__file__).parent, args.work / "Inputs", dirs_exist_ok=True)
    is_c = copy.suffix == ".c"
    options = dict(each.split("=") for each in args.option)
    linking = [flag for flag in args.flags if flag.startswith(("-l", "-L", "-W"))]
    flags = [] if is_c else ["-std=c++17", f"-isystem{ROOT}/runtime/include"]
    flags += [f"-I{args.source.parent}", *(flag for flag in args.flags if flag not in linking)]

    expected = Counter((n, tier.replace("shared", "unfixed"), check) for n, tier, check in marked(copy).elements())
    compare("before", expected, fix(copy, args.build, options, flags))
    fixed = copy.read_bytes()
    remaining = Counter(each for each in marked(copy).elements() if each[1] == "unfixed")
    compare("after", remaining, fix(copy, args.build, options, flags))
    if copy.read_bytes() != fixed:
        sys.exit("a second pass changed the file")
    if b"FIXED:" in fixed:
        code = re.sub(rb"(?m)^ *// FIXED.*\n", b"", fixed)
        subprocess.run(["FileCheck", "--check-prefix=FIXED", str(args.source)], input=code, check=True)

    runtime = [] if is_c else [f"{args.build}/runtime/libpoolguard-runtime.a"]
    for compiler in ("gcc", "clang") if is_c else ("g++", "clang++"):
        own = [flag if "clang" in compiler else GCC_SPELLING.get(flag, flag) for flag in flags]
        program = str(args.work / compiler)
        strict = ["-Wall", "-Wextra", "-Werror", "-Wno-deprecated-declarations", "-pthread"]
        subprocess.run([compiler, *strict, *own, str(copy), "-o", program, *runtime, *linking], check=True)
        subprocess.run([program], check=True, timeout=300)


if __name__ == "__main__":
    main()
