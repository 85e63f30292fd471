"""Drives a headless Chromium over its DevTools pipe."""

import base64
import json
import os
import subprocess
import tempfile
from pathlib import Path

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --remote-debugging-pipe --window-size=1280,1400""".split()


class Page:
    """One open file. A dialog fails the test at once."""

    def __init__(self, path):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = [*FLAGS, f"--user-data-dir={self.profile.name}", "--host-resolver-rules=MAP * ~NOTFOUND"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        self.browser = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2', "sh", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.count, self.session, self.events, self.unread = 0, {}, [], b""
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Log", "Runtime", "Page", "Network"):
            self.call(f"{domain}.enable")
        self.events.clear()
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while not self.seen("Network.loadingFinished") or self.run("document.readyState") != "complete":
            self.run("new Promise(requestAnimationFrame)")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.browser.communicate(b'{"id": 0, "method": "Browser.close"}\0')
        self.profile.cleanup()

    def call(self, method, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params, **self.session}
        self.browser.stdin.write(json.dumps(message).encode() + b"\0")
        self.browser.stdin.flush()
        while True:
            while b"\0" not in self.unread:
                chunk = self.browser.stdout.read1()
                assert chunk, "Chromium exited"
                self.unread += chunk
            text, _, self.unread = self.unread.partition(b"\0")
            reply = json.loads(text)
            if reply.get("id") == self.count:
                return reply.get("result", reply)
            assert reply.get("method") != "Page.javascriptDialogOpening", reply
            self.events.append(reply)

    def run(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply.get("result", {}).get("value")

    def seen(self, *methods):
        return [event for event in self.events if event.get("method") in methods]

    def complaints(self):
        return self.seen("Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown")

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => node.textContent)")

    def enter(self, id, value):
        self.run(f"{{ const field = document.getElementById('{id}'); field.value = {json.dumps(value)};"
                 "field.dispatchEvent(new Event('input')); }")

    def click(self, selector):
        self.run(f"document.querySelector({json.dumps(selector)}).dispatchEvent(new MouseEvent('click'))")

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
