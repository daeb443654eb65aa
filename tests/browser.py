"""Headless Chromium, driven over its DevTools pipe."""

import base64
import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]
DESKTOP, PHONE = 1280, 360
A4, LETTER = (8.27, 11.69), (8.5, 11)


@contextmanager
def open_browser(profile):
    flags = [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
    # Chromium reads commands from descriptor 3 and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()


class Browser:
    def __init__(self, process):
        self.process, self.numbers, self.unread = process, count(1), b""
        self.session, self.events = {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        number = next(self.numbers)
        message = {"id": number, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self._receive()).get("id") != number:
            self.events.append(answer)
        assert "result" in answer, answer
        return answer["result"]

    def _receive(self):
        while b"\0" not in self.unread:
            chunk = self.process.stdout.read1()
            assert chunk, "Chromium ended"
            self.unread += chunk
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)

    def _seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, path, width=DESKTOP, scheme="light", address=""):
        self._navigate("about:blank")  # From the same file, only the address would change.
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self._navigate(path.as_uri() + address)

    def _navigate(self, url):
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not self._seen("Page.loadEventFired"):
            self.events.append(self._receive())

    def evaluate(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def click(self, selector):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).click(); new Promise(requestAnimationFrame)")

    def follow(self, selector):
        """A link within the page."""
        self._change_address(f"document.querySelector({json.dumps(selector)}).click()")

    def back(self):
        self._change_address("history.back()")

    def _change_address(self, script):
        changed = "done => addEventListener('hashchange', () => requestAnimationFrame(done), {once: true})"
        self.evaluate(f"changed = new Promise({changed}); {script}; changed")

    def choose(self, name, value):
        field = f"field = document.querySelector('[name={name}]'); field.value = {json.dumps(value)}"
        self.evaluate(f"{field}; field.dispatchEvent(new Event('input', {{bubbles: true}}))")

    def type(self, selector, text):
        """Replace what the field holds."""
        self.evaluate(f"field = document.querySelector({json.dumps(selector)}); field.focus(); field.select()")
        self.call("Input.insertText", text=text)

    def texts(self, selector):
        """Of those elements that are shown."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.filter(one => one.checkVisibility()).map(one => one.textContent)")

    @property
    def focused(self):
        return self.evaluate("document.activeElement.textContent")

    @property
    def overflows(self):
        return self.evaluate("document.documentElement.scrollWidth > innerWidth")

    @property
    def complaints(self):
        """Script errors, and whatever the page's policy had to block."""
        return self._seen("Runtime.exceptionThrown", "Log.entryAdded")

    @property
    def requests(self):
        return [params["request"]["url"] for params in self._seen("Network.requestWillBeSent")]

    def screenshot(self, path, height=None):
        width, whole = self.evaluate("[innerWidth, document.documentElement.scrollHeight]")
        clip = {"x": 0, "y": 0, "width": width, "height": min(height or whole, whole), "scale": 1}
        shot = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        path.write_bytes(base64.b64decode(shot["data"]))

    def print(self, path, inches):
        """As a PDF, on paper of this width and height."""
        printed = self.call("Page.printToPDF", paperWidth=inches[0], paperHeight=inches[1])
        path.write_bytes(base64.b64decode(printed["data"]))
