"""Chromium and Firefox, driven through WebDriver with the builds that a Debian user has."""

import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

_PATIENCE_SECONDS = 20
# Notes every error, and listens to what is sent to the speakers.
_WITNESS = """
window.troubles = [];
for (const name of ["error", "unhandledrejection", "securitypolicyviolation"]) {
  addEventListener(name, (event) => troubles.push(`${name}: ${event.message ?? event.reason}`));
}
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (target) {
  if (target instanceof AudioDestinationNode) {
    window.ear = new AnalyserNode(this.context, { fftSize: 8192, smoothingTimeConstant: 0 });
    connect.call(this, ear);
  }
  return connect.call(this, target);
};
"""
_STRONGEST_PITCH_CLASSES = """
if (!window.ear) return [];
const decibels = new Float32Array(ear.frequencyBinCount);
ear.getFloatFrequencyData(decibels);
const energy = Array(12).fill(0);
for (let bin = 35; bin < 100; bin++) {
  const pitch = 69 + 12 * Math.log2((bin * ear.context.sampleRate) / ear.fftSize / 440);
  energy[Math.round(pitch) % 12] += 10 ** (decibels[bin] / 10);
}
if (Math.max(...energy) < 1e-7) return [];
return [...energy.keys()].sort((a, b) => energy[b] - energy[a]).slice(0, arguments[0]);
"""


@contextmanager
def launched(name, program, downloads):
    """`program` finds a system program, so that Selenium never looks for one to download."""
    with (
        _speakers(program) as environment,
        _driver(name, program, downloads, environment) as driver,
    ):
        driver.script.pin(f"() => {{ {_WITNESS} }}")
        yield Browser(driver, downloads)


@contextmanager
def _speakers(program):
    """A sound server of our own that plays to nobody. Without one, Firefox makes no sound."""
    with TemporaryDirectory() as folder:
        socket = Path(folder, "socket")
        command = [
            *(program("pulseaudio"), "-n", "--exit-idle-time=-1", "--use-pid-file=no"),
            "--load=module-null-sink norewinds=1",
            f"--load=module-native-protocol-unix socket={socket} auth-anonymous=1",
        ]
        own = {"HOME": folder, "XDG_RUNTIME_DIR": folder}
        with subprocess.Popen(command, env=own, stderr=subprocess.DEVNULL) as server:
            try:
                eventually(socket.exists, True)
                yield {**os.environ, "PULSE_SERVER": f"unix:{socket}"}
            finally:
                server.terminate()


def _driver(name, program, downloads, environment):
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = program("firefox-esr")
        options.add_argument("--headless")
        options.enable_bidi = True
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        service = webdriver.FirefoxService(program("geckodriver"), env=environment)
        return webdriver.Firefox(options, service)
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for argument in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(argument)
    options.enable_bidi = True
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    service = webdriver.ChromeService(program("chromedriver"), env=environment)
    return webdriver.Chrome(options, service)


def eventually(look, expected):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (seen := look()) != expected and time.monotonic() < deadline:
        time.sleep(0.03)
    assert seen == expected, f"{seen!r} is not {expected!r}"


class Browser:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.run = driver.execute_script

    def open(self, path, size=(1100, 800)):
        viewport = {"width": size[0], "height": size[1]}
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport=viewport
        )
        self.driver.get(path.as_uri())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def __getitem__(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression="it.textContent"):
        found = "[...document.querySelectorAll(arguments[0])]"
        return self.run(f"return {found}.map((it) => {expression})", selector)

    def one(self, selector, expression="it.textContent"):
        return self.each(selector, expression)[0]

    def click(self, selector, index=0):
        self.all(selector)[index].click()

    def choose(self, selector, text):
        Select(self[selector]).select_by_visible_text(text)

    def press(self, *keys, holding=()):
        actions = ActionChains(self.driver)
        for modifier in holding:
            actions.key_down(modifier)
        actions.send_keys(*keys)
        for modifier in holding:
            actions.key_up(modifier)
        actions.perform()

    def shift_click(self, selector, index):
        actions = ActionChains(self.driver).key_down(Keys.SHIFT).click(self.all(selector)[index])
        actions.key_up(Keys.SHIFT).perform()

    def hears(self, *pitch_classes):
        def strongest():
            return sorted(self.run(_STRONGEST_PITCH_CLASSES, len(pitch_classes) or 1))

        eventually(strongest, sorted(pitch_classes))

    def download(self, selector, name):
        path = self.downloads / name
        self.click(selector)
        eventually(lambda: path.is_file() and path.stat().st_size > 0, True)
        return path
