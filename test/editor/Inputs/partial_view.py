"""Usage: partial_view.py CUTS SOURCE...

clangd skips the bodies in a file's headers. This moves the top of each source into a header, at up
to CUTS seeded places, and fails if the check that the source is named after then reports a line
that has no `// expect`.
"""

import random
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "tool/clangd/bench"))
from lsp import Editor


def reported(diagnostics, check):
    errors = [each["message"] for each in diagnostics if each["severity"] == 1]
    assert not errors, errors
    return {each["range"]["start"]["line"] + 1 for each in diagnostics if each.get("code") == f"poolguard-{check}"}


def boundaries(lines):
    """The lines after which no brace or conditional is open."""
    depth = 0
    for number, line in enumerate(lines, 1):
        code = re.sub(r'"(\\.|[^"])*"|//.*', "", line).rstrip()
        depth += code.count("{") - code.count("}") + code.startswith("#if") - code.startswith("#endif")
        if depth == 0 and code.endswith(("}", "};")):
            yield number


invented, kept = [], 0
with Editor("poolguard-clangd") as editor:
    for source in map(Path, sys.argv[2:]):
        lines = source.read_text().splitlines(keepends=True)
        expected = {number for number, line in enumerate(lines, 1) if "// expect" in line}
        cuts = list(boundaries(lines))[:-1]
        for cut in random.Random(source.name).sample(cuts, min(len(cuts), int(sys.argv[1]))):
            header = Path(f"{source.stem}-{cut}.h")
            header.write_text("".join(lines[:cut]))
            rest = f'#include "{header}"' + "\n" * cut + "".join(lines[cut:])
            part = reported(editor.show(header.with_suffix(".cpp"), rest), source.stem.split("--")[0])
            kept += len(part)
            invented += [f"{source}:{line}: reported with a header up to line {cut}" for line in part - expected]
print("\n".join(invented), file=sys.stderr)
sys.exit(bool(invented) or not kept)
