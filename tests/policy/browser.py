"""Headless Chromium, driven through its DevTools pipe. It resolves no name, so it reaches no network."""

import json
import os
import select
import signal
import subprocess

FLAGS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1400,900",
    "--remote-debugging-pipe",
]
MODIFIERS = {"Ctrl": 2, "Shift": 8}
KEY_CODES = {"Tab": 9, "Enter": 13}


class Browser:
    def __init__(self, folder):
        # Chromium reads the pipe from descriptor 3, and writes to 4.
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null'
        self.process = subprocess.Popen(
            ["sh", "-c", script, "sh", *FLAGS, f"--user-data-dir={folder}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "HOME": str(folder)},
            start_new_session=True,
        )
        self.received, self.events, self.sent, self.session = b"", [], 0, {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def receive(self):
        while b"\0" not in self.received:
            assert select.select([self.process.stdout], [], [], 180)[0], "Chromium does not answer"
            chunk = os.read(self.process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has ended"
            self.received += chunk
        message, self.received = self.received.split(b"\0", 1)
        return json.loads(message)

    def send(self, method, **params):
        self.sent += 1
        request = {"id": self.sent, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.sent:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, path, fragment="", size=(1400, 800), scheme="light"):
        # Without a page in between, the same file at another fragment would not be loaded again.
        self.load("Page.navigate", url="about:blank")
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **metrics)
        self.send(
            "Emulation.setEmulatedMedia",
            features=[{"name": "prefers-color-scheme", "value": scheme}],
        )
        self.settle()
        self.load("Page.navigate", url=path.as_uri() + fragment)

    def load(self, method, **params):
        self.events.clear()
        self.send(method, **params)
        while not self.seen("Page.loadEventFired"):
            self.events.append(self.receive())
        self.settle()

    def settle(self):
        """Wait until the page has handled its events and drawn itself."""
        self.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def back(self):
        self.evaluate(
            "new Promise((done) => { addEventListener('hashchange', done); history.back() }).then(() => 0)"
        )

    def faults(self):
        """Script errors, and whatever the page's security policy refused."""
        self.evaluate("0")
        logged = [
            event for event in self.seen("Log.entryAdded") if event["entry"]["level"] == "error"
        ]
        return self.seen("Runtime.exceptionThrown") + logged

    def evaluate(self, expression):
        answer = self.send(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((found) => found.textContent)"
        )

    def fill(self, field, value):
        script = "field.value = value; field.dispatchEvent(new Event('input', {bubbles: true}))"
        self.evaluate(
            f"((field, value) => {{ {script} }})(document.getElementById('{field}'), {json.dumps(value)})"
        )

    def click(self, x, y):
        for kind in ("mouseMoved", "mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.settle()

    def click_on(self, selector, text):
        """Click the first element that has this text."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})].find((it) => it.textContent.includes({json.dumps(text)}))"
        self.evaluate(f"{found}.scrollIntoView({{block: 'nearest'}})")
        box = self.evaluate(f"{found}.getClientRects()[0].toJSON()")
        self.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def press(self, *keys):
        """Each key is a character or a name, perhaps after `Ctrl+` or `Shift+`."""
        for chord in keys:
            *held, key = chord.split("+")
            event = {"key": key, "modifiers": sum(MODIFIERS[name] for name in held)}
            event["windowsVirtualKeyCode"] = KEY_CODES.get(key, 0)
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            self.send("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.send("Input.dispatchKeyEvent", type="keyUp", **event)
            self.settle()

    def tab_to(self, text):
        """Press Tab until the focus is on an element with this text or id."""
        for _ in range(60):
            self.press("Tab")
            if text in self.evaluate(
                "[document.activeElement.textContent, document.activeElement.id]"
            ):
                return
        raise AssertionError(f"Tab does not lead to {text}")
