"""The page in headless Chromium, served from a folder below the root of a plain static host."""

import functools
import http.server
import json
import threading
from urllib.parse import urlencode

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

SETTLED = """
const done = arguments[0], output = document.getElementById('output');
const look = () => output.hasAttribute('aria-busy') ? setTimeout(look, 2) : done();
setTimeout(look, 5);
"""
PASTE = """
const [id, text] = arguments, field = document.getElementById(id);
field.value = text;
field.dispatchEvent(new InputEvent('input', {inputType: 'insertFromPaste', bubbles: true}));
"""
SHOWN_JSON = """
const done = arguments[0], details = document.querySelector('#answer > details:last-child');
details.addEventListener('toggle', () => done(details.querySelector('pre').textContent));
details.open = true;
"""


class Page:
    def __init__(self, site):
        self.requests = requests = []

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *_):
                requests.append(f"{self.command} {self.path}")

        handler = functools.partial(Handler, directory=site.parent)
        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        self.address = f"http://127.0.0.1:{self.server.server_port}/{site.name}/"
        options = webdriver.ChromeOptions()
        for flag in (
            "--headless=new",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.driver.set_script_timeout(300)
        self.screen()

    def close(self):
        self.driver.quit()
        self.server.shutdown()

    def screen(self, width=1280, height=900, scheme="light"):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [feature]})

    def open(self, view="explain", **fields):
        self.driver.get("about:blank")
        self.go(view, **fields)

    def go(self, view, **fields):
        """Without loading the page again."""
        query = urlencode({name.replace("_", "-"): value for name, value in fields.items()})
        self.driver.get(f"{self.address}#{view}?{query}")
        self.settle()

    def settle(self):
        self.driver.execute_async_script(SETTLED)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [found.text for found in self.driver.find_elements(By.CSS_SELECTOR, selector)]

    def paste(self, field, text):
        self.driver.execute_script(PASTE, field, text)
        self.settle()

    def choose(self, field, *paths):
        self.find(f"#{field}").send_keys("\n".join(map(str, paths)))
        self.settle()

    def json(self):
        return json.loads(self.driver.execute_async_script(SHOWN_JSON))

    def complaints(self):
        """What the browser has logged, such as an exception or a request that it refused."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
