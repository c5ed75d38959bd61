"""How long a reader of the playground waits.

A page is timed from the request until its board is drawn, with every step taken. A step is timed from the click until
it is painted, as the median of 31 steps in the middle of the work.
"""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from selenium.webdriver.remote.webdriver import WebDriver

from arith_zoo.playground.building import write_site
from benchmarks import browsers
from benchmarks.timing import REPEATS, Comparison, numbers, times

_TARGET_SECONDS = 2
_BOARD_DRAWN = """
const done = arguments[0];
const isDrawn = () => document.querySelector(".viewer td, .refusal");
const look = () => (isDrawn() ? requestAnimationFrame(() => done(performance.now())) : setTimeout(look));
look();
"""

_TARGET_STEP_MILLISECONDS = 30
_STEPS_TIMED = """
const done = arguments[0], slider = document.querySelector(".slider");
// A step starts as a frame does, and a message that is posted then arrives once the frame has been painted.
const painted = (action) => new Promise((resolve) => requestAnimationFrame(() => {
  const started = performance.now(), { port1, port2 } = new MessageChannel();
  action();
  port1.onmessage = () => resolve(performance.now() - started);
  port2.postMessage(null);
}));
(async () => {
  await painted(() => Object.assign(slider, { value: slider.max >> 1 }).dispatchEvent(new Event("input")));
  const times = [];
  for (let step = 0; step < 31; step++) times.push(await painted(() => document.querySelector(".forward").click()));
  done(times);
})();
"""


def _step_milliseconds(browser: WebDriver, address: str) -> float:
    """The median time from a click on Step until the step is painted, in the middle of the work."""
    browser.get("about:blank")
    browser.get(address)
    browsers.wait_for_playground(browser)
    return float(statistics.median(browser.execute_async_script(_STEPS_TIMED)))


def _steps(name: str, browser: WebDriver, page: str) -> Iterator[Comparison]:
    for network in ("grid.multiply", "scan.multiply"):
        short, long = (
            _step_milliseconds(browser, "{}#problem={}*{}&network={}".format(page, *numbers(digits, 2), network))
            for digits in (12, 50)
        )
        yield Comparison(
            f"Playground in {name.title()}: a step at 50 x 50 digits on `{network}`",
            f"{long:.0f} ms",
            f"{short:.0f} ms at 12 x 12 digits",
            times(long / short),
            f"within {_TARGET_STEP_MILLISECONDS} ms",
            long <= _TARGET_STEP_MILLISECONDS,
        )


def _seconds(browser: WebDriver, address: str) -> float:
    """The time from asking for the page until its board is drawn, by which time the network has taken every step."""
    taken = []
    for _ in range(REPEATS):
        browser.get("about:blank")
        browser.get(address)
        taken.append(browser.execute_async_script(_BOARD_DRAWN) / 1000)
    return float(statistics.median(taken))


def playground() -> Iterator[Comparison]:
    a, b = numbers(20, 2)
    works = {"the first board": ""}
    for network in ("grid.multiply", "scan.multiply"):
        works[f"20 x 20 digits on `{network}`"] = f"#problem={a}*{b}&network={network}"
    with tempfile.TemporaryDirectory() as folder:
        page = write_site(Path(folder)).as_uri()
        for name in browsers.BROWSERS:
            with browsers.start(name) as browser:
                browsers.resize(browser, "laptop")
                refusal = _seconds(browser, f"{page}#problem=")
                for work, address in works.items():
                    seconds = _seconds(browser, page + address)
                    yield Comparison(
                        f"Playground in {name.title()}, from a file: {work}",
                        f"{seconds:.2f} s",
                        f"{refusal:.2f} s for the page with no network",
                        times(seconds / refusal),
                        f"within {_TARGET_SECONDS} s",
                        seconds <= _TARGET_SECONDS,
                    )
                yield from _steps(name, browser, page)
