import math

from tests.report.verdicts import HOSTILE, diverged
from tfmigrate.parity.verdict import Verdict
from tfmigrate.report.html import verdict_page


def test_the_page_shows_the_verdict_and_loads_nothing(browser_page, tmp_path):
    verdict = diverged(HOSTILE)
    path = tmp_path / "report.html"
    path.write_text(verdict_page(verdict, "old.py", "</title><b>new.py"), encoding="utf-8")
    requests = []
    browser_page.on("request", lambda request: requests.append(request.url))
    browser_page.set_viewport_size({"width": 375, "height": 700})
    browser_page.goto(path.as_uri())

    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert browser_page.title() == "Diverged: </title><b>new.py"
    assert browser_page.locator("script, b").count() == 0
    assert browser_page.locator("img").evaluate("image => image.naturalWidth") > 0
    assert browser_page.evaluate("document.documentElement.scrollWidth") <= 375
    text = browser_page.inner_text("main")
    for fact in (*vars(verdict.divergence).values(), *verdict.notes, *verdict.legacy_faults):
        assert str(fact).split("\x1b")[0] in text

    colours = browser_page.locator(".map tbody:last-child i").evaluate_all(
        "cells => cells.map(cell => getComputedStyle(cell).backgroundColor.match(/\\d+/g))"
    )
    is_red = [int(red) > int(blue) for red, _, blue in colours]
    assert is_red == [False] * 12 + [True] * 88


def test_a_large_map_keeps_its_worst_cell():
    verdict = diverged(steps=1000)
    errors = {f"layer{number}": [0.1] * 1000 for number in range(100)}
    errors["layer77"][503] = 1.5
    verdict.history.errors = {"update": errors}
    page = verdict_page(verdict, "old.py", "new.py")
    assert "steps 500 to 509: 1.5" in page
    assert "the worst 40 of 100" in page


def test_nan_is_drawn_as_out_of_tolerance():
    verdict = diverged(steps=30)
    verdict.history.port_losses = [math.nan, math.inf, None] * 10
    verdict.history.errors = {"loss": {"loss": [math.nan] + [0.0] * 29}}
    assert "step 0: inf" in verdict_page(verdict, "old.py", "new.py")


def test_a_verdict_without_steps_has_no_figures():
    page = verdict_page(Verdict("inconclusive", 0, reason="no steps"), "old.py", "new.py")
    assert "no steps" in page
    assert "<img" not in page
