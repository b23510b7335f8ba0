import os
import shutil

import pytest

LEGACY_VARIABLE = "TFMIGRATE_LEGACY_PYTHON"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "legacy_python" in item.fixturenames:
            item.add_marker("legacy")


@pytest.fixture(scope="session")
def legacy_python():
    """An interpreter with real TensorFlow 1.15. The nox matrix supplies one."""
    if LEGACY_VARIABLE not in os.environ:
        pytest.skip(f"set {LEGACY_VARIABLE} to an interpreter with TensorFlow 1.15")
    return os.environ[LEGACY_VARIABLE]


@pytest.fixture(scope="session")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Chromium is not on PATH")
    return executable


@pytest.fixture
def browser_page(chromium):
    """A Playwright page in a real browser."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page()
        browser.close()
