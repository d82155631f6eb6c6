"""The main path in Firefox, which Playwright cannot drive, so it is spoken to in WebDriver BiDi."""

import json
import shutil
import subprocess
import time

import pytest
from websockets.sync.client import connect

from tests.servers import TOKEN

ENTER = "\ue007"


class Firefox:
    def __init__(self, socket):
        self.socket = socket
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.setViewport", context=self.tab, viewport={"width": 1280, "height": 800})

    def send(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        answer = json.loads(self.socket.recv(60))
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def type(self, text):
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.send(
            "input.performActions", context=self.tab, actions=[{"type": "key", "id": "keys", "actions": keys}]
        )

    def wait_for(self, expression):
        """The expression's value, once that is true."""
        for _ in range(400):
            answer = self.send(
                "script.evaluate", expression=expression, target={"context": self.tab}, awaitPromise=False
            )
            if value := answer.get("result", {}).get("value"):
                return value
            time.sleep(0.05)
        pytest.fail(f"never true: {expression}")


@pytest.fixture
def firefox(tmp_path):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox on PATH")
    command = [path, "--headless", "--no-remote", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def in_view(selector):
    return f"""(({{ top, bottom }}) => top > 58 && bottom < innerHeight)(
        document.querySelector("{selector}").getBoundingClientRect())"""


def test_a_question_leads_to_its_lines_and_the_inspector(firefox, site):
    firefox.open(site)
    firefox.wait_for(f"localStorage.setItem('pincite-token', '{TOKEN}') ?? true")
    firefox.open(site)
    firefox.wait_for("document.querySelectorAll('.card').length")
    firefox.type(f"thermocouples{ENTER}")
    firefox.wait_for(in_view(".paper:has(img) .highlight"))
    assert firefox.wait_for("document.querySelector('#subtitle').textContent") == "paper.pdf · p. 1"
    firefox.wait_for("document.activeElement.blur() ?? true")
    firefox.type("=c")
    assert "thermocouples" in firefox.wait_for("document.querySelector('.entry.is-hit').textContent")
    firefox.wait_for("history.state.zoom === 1.5")
    firefox.send("browsingContext.reload", context=firefox.tab, wait="complete")
    firefox.wait_for(in_view(".paper:has(img) .highlight"))
    assert firefox.wait_for("document.querySelector('#pages').style.getPropertyValue('--zoom')") == "1.5"
