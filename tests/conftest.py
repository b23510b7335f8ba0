import os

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
