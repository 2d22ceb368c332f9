"""Headless Chromium, driven by the DevTools protocol over a pair of pipes."""

import base64
import json
import subprocess

# Chromium takes commands on descriptor 3, and answers on 4. It can resolve no name.
LAUNCH = """exec chromium --headless --no-sandbox --disable-gpu --remote-debugging-pipe \
  --no-first-run --disable-background-networking --disable-component-update \
  --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \
  --user-data-dir="$1" --window-size=1300,1500 about:blank 3<&0 4>&1 >/dev/null 2>&1"""


class Browser:
    def __init__(self, profile):
        self.process = subprocess.Popen(
            ["sh", "-c", LAUNCH, "sh", profile], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.unread, self.calls, self.events, self.session = b"", 0, [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self.calls += 1
        command = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self._next_message()).get("id") != self.calls:
            self.events.append(message)
        return message["result"]

    def value(self, expression):
        """What the JavaScript gives, or None if it throws."""
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        return answer["result"].get("value")

    def text(self, selector):
        return self.value(f"document.querySelector('{selector}').textContent")

    def count(self, selector):
        return self.value(f"document.querySelectorAll('{selector}').length")

    def happened(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def screenshot(self, path):
        picture = self.call("Page.captureScreenshot", captureBeyondViewport=True)
        path.write_bytes(base64.b64decode(picture["data"]))

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.communicate()

    def _next_message(self):
        while b"\0" not in self.unread:
            if not (more := self.process.stdout.read1()):
                raise EOFError("Chromium has ended. Is it installed?")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)
