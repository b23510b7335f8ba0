"""Which files are read, in which forms, and what becomes of those that cannot be."""

import os
import subprocess
from pathlib import Path

import pytest

from tfmigrate import CannotRun
from tfmigrate.scan.modules import MAX_CODE_BYTES

USE = "import tensorflow as tf\ntf.Session()\n"


def files_of(findings):
    return sorted(finding.file for finding in findings)


def git(*arguments):
    subprocess.run(["git", *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    "content",
    [
        f"#\n{USE}".encode("utf-8-sig"),
        f"# coding: gbk\n{USE}# 模型".encode("gbk"),
        f"#\n{USE}".replace("\n", "\r\n").encode(),
        f"#\n{USE}".replace("\n", "\r").encode(),
        b"import tensorflow as tf\nif 1:\n\ttf.Session()",
    ],
)
def test_a_script_is_read_as_python_reads_it(found, content):
    findings = found({"模型 é.py": content})
    assert [(f.file, f.line, f.symbol) for f in findings] == [("模型 é.py", 3, "tf.Session")]


def test_a_notebook_with_magics_and_one_bad_cell(found):
    cells = [
        "%tensorflow_version 1.x\n%matplotlib inline\nimport tensorflow as T",
        "print 'old'",
        "%%time\nif 1:\n    !ls\nfiles = !ls\nT.Session()",
        "%%bash\nT.Session()",
    ]
    findings = found({"n.ipynb": cells})
    assert [(f.cell, f.line, f.status) for f in findings] == [
        (3, 1, "unreadable"),
        (4, 5, "converts"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.py", "x = 1\nprint 'old'", 2, "Missing parentheses"),
        ("a.py", b"'\xe9'", 1, "not Python source text"),
        ("a.py", b"x\0", 1, "null bytes"),
        ("a.py", "(" * 201 + ")" * 201, 1, "too many nested parentheses"),
        ("a.py", "x" + ".y" * 100_000, 1, "nests deeper"),
        ("a.py", "-" * 100_000 + "1", 1, "nests deeper"),
        ("a.py", "#" * (MAX_CODE_BYTES + 1), 1, "larger than 2,000,000 bytes"),
        ("a.ipynb", ["#" * (MAX_CODE_BYTES + 1)], 1, "more than 2,000,000 characters"),
        ("a.ipynb", ["-" * 100_000 + "1"], 1, "nests deeper"),
        ("a.ipynb", '{"cells": [', 1, "not a notebook"),
        ("a.ipynb", '{"worksheets": []}', 1, "not a notebook of format 4"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unreadable_file_is_a_finding_and_the_others_go_on(found, name, content, line, cause):
    bad, good = found({name: content, "z.py": USE})
    assert (bad.file, bad.line, bad.status, good.symbol) == (name, line, "unreadable", "tf.Session")
    assert cause in bad.detail


def test_only_the_start_of_a_statement_is_a_magic(found):
    cell = f"# it's\n\n!echo it's (\n'''\n%s\n!x'''\nx = (1\n%y\n!= 2)\n{USE}" + "!ls\nx\n" * 2000
    assert [(f.line, f.symbol) for f in found({"n.ipynb": [cell]})] == [(11, "tf.Session")]


def test_a_pipe_and_a_broken_link_are_findings(tree, found):
    os.mkfifo("pipe.py")
    os.symlink("nowhere", "link.py")
    os.symlink(".", "loop")
    assert [(f.file, f.status) for f in found({})] == [
        ("link.py", "unreadable"),
        ("pipe.py", "unreadable"),
    ]


def test_a_folder_that_cannot_be_listed_is_a_finding(found, monkeypatch):
    def scandir(path, original=os.scandir):
        if path == Path("closed"):
            raise PermissionError(13, "Permission denied")
        return original(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert [(f.file, f.status) for f in found({"closed/a.py": ""})] == [("closed", "unreadable")]


IGNORING = {
    ".gitignore": "build/\n*_gen.py\n!kept_gen.py\n",
    "src/.gitignore": "/local.py\n",
    **dict.fromkeys(["build/a.py", "src/x_gen.py", "src/local.py"], USE),
    **dict.fromkeys(["src/kept_gen.py", "src/deep/local.py"], USE),
    **dict.fromkeys(["e/pyvenv.cfg", "e/a.py", "c/conda-meta/x", "c/a.py"], USE),
    ".ipynb_checkpoints/n.ipynb": [USE],
    "venv/own.py": USE,
}
KEPT = ["src/deep/local.py", "src/kept_gen.py", "venv/own.py"]


def test_ignored_files_and_environments_are_skipped_also_outside_a_repository(found):
    assert files_of(found(IGNORING)) == KEPT


def test_in_a_repository_git_decides(tree, found):
    tree(IGNORING | {"inner/.gitignore": "b.py", "inner/a.py": USE, "inner/b.py": USE})
    git("init")
    git("init", "inner")
    git("add", "--force", "build/a.py")
    assert files_of(found({})) == ["build/a.py", "inner/a.py", *KEPT]
    assert files_of(found({}, "src")) == KEPT[:2]


def test_what_is_named_is_scanned_once_even_if_ignored(tree, found):
    tree(IGNORING | {"build/sub/b.py": USE, "tool": USE})
    git("init")
    named = ["build", "build/a.py", "src/local.py", "tool"]
    assert files_of(found({}, *named)) == ["build/a.py", "build/sub/b.py", "src/local.py", "tool"]
    assert files_of(found({}, "build/sub")) == ["build/sub/b.py"]


def test_exclude(found):
    assert files_of(found(IGNORING, excluded=["./src/deep/", "*_gen.py"])) == ["venv/own.py"]


@pytest.mark.parametrize(("path", "message"), [("typo", "no file or"), (".", "no scripts or")])
def test_nothing_to_scan_is_no_clean_result(found, path, message):
    with pytest.raises(CannotRun, match=message):
        found({"notes.txt": USE}, path)
