import json
import textwrap
from pathlib import Path

import pytest

from tfmigrate.scan.scanning import scan


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Writes files into the working folder. A list is the code cells of a notebook."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in files.items():
            if isinstance(content, list):
                cells = [{"cell_type": "code", "source": cell} for cell in content]
                content = json.dumps({"cells": [{"cell_type": "markdown", "source": "tf"}, *cells]})
            if isinstance(content, str):
                content = textwrap.dedent(content).encode()
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)

    return write


@pytest.fixture
def found(tree):
    """The findings in some files, or in the text of one script."""

    def find(files, *paths, **options):
        tree(files if isinstance(files, dict) else {"program.py": files})
        scanned = scan([Path(path) for path in paths or ["."]], **options)
        return [finding for file in scanned for finding in file.findings]

    return find
