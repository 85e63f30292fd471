"""Drives poolguard-clangd over LSP, and prints its diagnostics after each step.

usage: session.py FILE [STEP...]

Steps: `edit:OLD=>NEW` changes the unsaved text, `fix:CHECK` applies that check's first quick-fix,
`save` writes the file, and `actions:LINE:COLUMN` lists the code actions there.
"""

import sys
from pathlib import Path
from urllib.parse import unquote

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "tool/clangd/bench"))
from lsp import Editor


def report(step, diagnostics):
    print(f"== {step}")
    for each in sorted(diagnostics, key=lambda each: each["range"]["start"]["line"]):
        level = "error" if each["severity"] == 1 else "warning"
        print(f"{each['range']['start']['line'] + 1}: {level}: {each['message']} [{each.get('code')}]")
        for note in each.get("relatedInformation", []):
            name = Path(unquote(note["location"]["uri"])).name
            print(f"  {name}:{note['location']['range']['start']['line'] + 1}: note: {note['message']}")


path = Path(sys.argv[1])
with Editor("poolguard-clangd") as editor:
    diagnostics = editor.show(path)
    report("open", diagnostics)
    for step in sys.argv[2:]:
        verb, _, argument = step.partition(":")
        if verb == "edit":
            old, new = argument.split("=>")
            assert old in editor.texts[path], old
            diagnostics = editor.show(path, editor.texts[path].replace(old, new))
        elif verb == "fix":
            finding = next(each for each in diagnostics if each.get("code") == f"poolguard-{argument}")
            diagnostics = editor.apply(path, editor.fixes(path, finding)[0])
        elif verb == "save":
            path.write_bytes(editor.texts[path].encode())
            continue
        else:
            line, column = map(int, argument.split(":"))
            at = {"line": line - 1, "character": column - 1}
            for action in editor.actions(path, {"start": at, "end": at}, []):
                print("action:", action["title"])
            continue
        report(verb, diagnostics)
