"""Chromium and Firefox behind one small client of WebDriver BiDi, for pages in local files."""

import base64
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

CHROMIUM_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]  # fmt: skip
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.connectivity-service.enabled": False,
    "network.captive-portal-service.enabled": False,
    "browser.download.alwaysOpenPanel": False,
    "pdfjs.disabled": True,
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
}


def wait_for(find, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "the browser took too long"
        time.sleep(0.03)
    return found


class Browser:
    def __init__(self, socket, capabilities, downloads):
        self.socket, self.downloads, self.errors = socket, downloads, []
        self.send("session.new", capabilities={"alwaysMatch": capabilities})
        self.send("session.subscribe", events=["log.entryAdded"])
        saving = {"type": "allowed", "destinationFolder": str(downloads)}
        self.send("browser.setDownloadBehavior", downloadBehavior=saving)
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(timeout=120)))["type"] == "event":
            if reply["params"].get("level") == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, page, width=1366):
        self.resize(width)
        self.send(
            "browsingContext.navigate", context=self.context, url=page.as_uri(), wait="complete"
        )

    def resize(self, width):
        viewport = {"width": width, "height": 800}
        self.send("browsingContext.setViewport", context=self.context, viewport=viewport)

    def value(self, expression):
        """Of JavaScript, in which `$` finds one element and `$$` all."""
        source = f"""(async ($, $$) => JSON.stringify(await ({expression}) ?? null))(
            (css) => document.querySelector(css), (css) => [...document.querySelectorAll(css)])"""
        target = {"context": self.context}
        reply = self.send("script.evaluate", expression=source, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def box(self, css):
        """Where an element is, once it has been scrolled into view."""
        element = f"$({json.dumps(css)})"
        self.value(f"{element}.scrollIntoView({{block: 'center', inline: 'nearest'}})")
        return self.value(f"{element}.getClientRects()[0]")

    def click(self, css, x=None):
        """With the mouse: at its middle, or `x` pixels from the window's left."""
        box = self.box(css)
        x, y = x or box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        steps = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", steps)

    def type(self, text):
        self._perform("key", [{"type": k, "value": c} for c in text for k in ("keyDown", "keyUp")])

    def saved(self, name):
        """The bytes of a download."""
        path = self.downloads / name
        data = wait_for(lambda: path.is_file() and path.read_bytes())
        path.unlink()
        return data

    def printed(self):
        return base64.b64decode(self.send("browsingContext.print", context=self.context)["data"])

    def _perform(self, kind, steps):
        actions = [{"type": kind, "id": kind, "actions": steps}]
        self.send("input.performActions", context=self.context, actions=actions)


@contextmanager
def started(name, folder):
    """Skips the test where that browser is not installed."""
    client = pytest.importorskip("websockets.sync.client")
    line, capabilities = {"chromium": _chromium, "firefox": _firefox}[name](folder / "profile")
    (downloads := folder / "downloads").mkdir()
    with (log := folder / "log").open("w") as output:
        process = subprocess.Popen(line, stdout=output, stderr=output)
    try:
        listening = re.compile(r"(?:successfully on port |listening on ws://127.0.0.1:)(\d+)\D")
        port = wait_for(lambda: listening.search(log.read_text(errors="replace")))[1]
        with client.connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket:
            browser = Browser(socket, capabilities, downloads)
            try:
                yield browser
            finally:
                browser.send("session.end")
    finally:
        process.terminate()
        process.wait()


def _installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


def _chromium(profile):
    options = {
        "binary": _installed("chromium", "chromium-browser", "google-chrome"),
        "args": [*CHROMIUM_FLAGS, f"--user-data-dir={profile}"],
    }
    return [_installed("chromedriver"), "--port=0"], {"goog:chromeOptions": options}


def _firefox(profile):
    profile.mkdir()
    (profile / "user.js").write_text(
        "".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in FIREFOX_PREFERENCES.items())
    )
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    return [_installed("firefox-esr", "firefox"), *options], {}
