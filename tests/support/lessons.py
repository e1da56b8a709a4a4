"""Read a lesson site's files, and visit it in a browser that can reach nothing else."""

import json
import re
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from signlang.signlang_addon.lessons.folder import SiteFolder
from signlang.signlang_addon.lessons.library import pinned

from .viewers import PACKAGES

_FLAGS = [
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Without a GPU, painting takes most of a test's time. A test that looks at the picture asks for it.
_PAINT_ON_REQUEST = """
    const { prototype } = WebGL2RenderingContext;
    for (const name of ["drawElements", "drawArrays", "clear"]) {
        const paint = prototype[name];
        prototype[name] = function (...all) { if (window.painting) paint.apply(this, all); };
    }
"""


def three():
    folder = PACKAGES / "three"
    if not folder.is_dir():
        pytest.skip("needs three.js: see docs/lessons.md")
    return folder


def data(site, name):
    return SiteFolder(site).data(name)


def catalogue(site):
    return SiteFolder(site).catalogue()


@contextmanager
def serving(folder):
    """Yield the address of a web server on loopback."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=_FLAGS)


class Visit:
    """A tab. `library` answers for the library's address, and all else outside is refused.

    The browser's cache works only in a tab that is not `routed`, where no outside name resolves.
    """

    def __init__(self, browser, address, library=None, routed=True, **device):
        # A small window is quick to draw without a GPU, and less motion starts lessons paused.
        usual = {"viewport": {"width": 820, "height": 560}, "reduced_motion": "reduce"}
        self.page = browser.new_context(**usual | device).new_page()
        self.requests, self.errors = [], []

        def answer(route):
            path = route.request.url.removeprefix(pinned()["address"])
            if library and path != route.request.url:
                route.fulfill(body=library(path), headers={"Access-Control-Allow-Origin": "*"})
            else:
                route.abort()

        self.page.add_init_script(_PAINT_ON_REQUEST)
        if routed:
            self.page.context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), answer)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self.page.set_default_timeout(90_000)
        self.page.goto(address)

    def __call__(self, script, argument=None):
        return self.page.evaluate(script, argument)

    def shown(self, name):
        self.page.wait_for_function(
            "name => $('name').textContent === name && $('signer').style.opacity === '1'", arg=name
        )
        return self

    def open(self, kind, name):
        self("([kind, name]) => location.hash = new URLSearchParams({[kind]: name})", [kind, name])
        return self.shown(name)

    def follow(self, address):
        """Go to an address as if from a message, and wait until the page has dealt with it."""
        self("address => (history.replaceState(null, '', address), followAddress())", address)
        self.drawn()
        return self

    def swipe(self, *points):
        touch = self.page.context.new_cdp_session(self.page)
        kinds = ["Start", *["Move"] * (len(points) - 1)]
        for kind, (x, y) in zip(kinds, points, strict=True):
            event = {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": y}]}
            touch.send("Input.dispatchTouchEvent", event)
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def box(self, name):
        return self("name => $(name).getBoundingClientRect().toJSON()", name)

    def drawn(self):
        self("new Promise(done => requestAnimationFrame(() => done()))")

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def skin(self, frame):
        """Every vertex as the viewer draws it, in the world's metres with Z up."""
        self("frame => player.seek(frame)", frame)
        self.drawn()
        flat = self("""() => {
            const { object, THREE } = player.signer, point = new THREE.Vector3(), found = [];
            const toWorld = object.matrixWorld.clone().invert();
            object.traverse((mesh) => {
                for (let i = 0; mesh.isMesh && i < mesh.geometry.attributes.position.count; i++) {
                    mesh.getVertexPosition(i, point).applyMatrix4(mesh.matrixWorld).applyMatrix4(toWorld);
                    found.push(point.x, -point.z, point.y);
                }
            });
            return JSON.stringify(found);
        }""")
        return np.reshape(json.loads(flat), (-1, 3))
