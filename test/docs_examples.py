"""Lints the examples of the given check pages: the bad one trips its check alone, the good one none.

usage: docs_examples.py PLUGIN SCRATCH_DIRECTORY PAGE... -- COMPILER FLAGS
"""

import re
import sys
from pathlib import Path

from expect import lint


def main() -> int:
    split = sys.argv.index("--")
    plugin, scratch, *pages = sys.argv[1:split]
    problems = []
    for page in map(Path, pages):
        examples = dict(re.findall(r"^## (Bad|Good)\n\n```cpp\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
        for kind, wanted in (("Bad", [f"poolguard-{page.stem}"]), ("Good", [])):
            source = Path(scratch) / f"{page.stem}-{kind}.cpp"
            source.write_text(examples[kind])
            found = [text.rsplit("[", 1)[1].rstrip("]") for _, text in lint(plugin, "all", source, sys.argv[split + 1 :])]
            if found != wanted:
                problems.append(f"{page.name}: the {kind.lower()} example gives {found}")
    print("\n".join(problems), file=sys.stderr)
    return 1 if problems or not pages else 0


if __name__ == "__main__":
    sys.exit(main())
