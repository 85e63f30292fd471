"""As much of a Language Server Protocol client as the editor tests and the benchmark need."""

import json
import subprocess
from pathlib import Path
from typing import Any

Json = Any


class Editor:
    """Runs a clangd, and holds the text of the files that are open in it."""

    def __init__(self, *command: str) -> None:
        self.server = subprocess.Popen(
            [*command, "--background-index=false", "--log=error"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.texts: dict[Path, str] = {}
        self.counter = 0
        capabilities = {
            "textDocument": {
                "publishDiagnostics": {"relatedInformation": True},
                "codeAction": {"codeActionLiteralSupport": {}},
            },
            "general": {"positionEncodings": ["utf-32"]},
        }
        self.request("initialize", {"rootUri": Path.cwd().as_uri(), "capabilities": capabilities})
        self.send({"method": "initialized", "params": {}})

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, *_: object) -> None:
        with self.server:
            self.server.kill()

    def send(self, message: Json) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Json:
        assert self.server.stdout
        header = self.server.stdout.readline()
        if not header:
            raise EOFError(f"the server exited with {self.server.wait()}")
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(int(header.split(b":")[1])))

    def request(self, method: str, params: Json) -> Json:
        self.counter += 1
        self.send({"id": self.counter, "method": method, "params": params})
        while (reply := self.receive()).get("id") != self.counter or "method" in reply:
            pass
        return reply["result"]

    def show(self, path: Path, text: str | None = None) -> list[Json]:
        """Opens or changes a file, without saving it, and waits for its diagnostics."""
        self.counter += 1
        document: Json = {"uri": path.resolve().as_uri(), "version": self.counter}
        text = path.read_bytes().decode() if text is None else text
        if path in self.texts:
            change: Json = {"textDocument": document, "contentChanges": [{"text": text}], "wantDiagnostics": True}
            self.send({"method": "textDocument/didChange", "params": change})
        else:
            opened = {"textDocument": {**document, "languageId": "cpp", "text": text}}
            self.send({"method": "textDocument/didOpen", "params": opened})
        self.texts[path] = text
        while (published := self.receive().get("params", {})).get("version") != self.counter:
            pass
        return list(published["diagnostics"])

    def actions(self, path: Path, span: Json, diagnostics: list[Json]) -> list[Json]:
        where = {"textDocument": {"uri": path.resolve().as_uri()}, "range": span}
        return list(self.request("textDocument/codeAction", {**where, "context": {"diagnostics": diagnostics}}))

    def fixes(self, path: Path, diagnostic: Json) -> list[Json]:
        offered = self.actions(path, diagnostic["range"], [diagnostic])
        return [action for action in offered if action["kind"] == "quickfix"]

    def apply(self, path: Path, fix: Json) -> list[Json]:
        """Applies a quick-fix, and waits for the diagnostics that follow."""
        text = self.texts[path]
        lines = text.split("\n")

        def offset(position: Json) -> int:
            return sum(len(line) + 1 for line in lines[: position["line"]]) + int(position["character"])

        (edits,) = fix["edit"]["changes"].values()
        for edit in reversed(sorted(edits, key=lambda each: offset(each["range"]["start"]))):
            text = text[: offset(edit["range"]["start"])] + edit["newText"] + text[offset(edit["range"]["end"]) :]
        return self.show(path, text)
