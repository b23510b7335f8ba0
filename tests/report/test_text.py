import io
import json
import math
import sys

from tests.report.verdicts import HOSTILE, diverged
from tfmigrate.parity.verdict import Verdict
from tfmigrate.report.json_report import to_json
from tfmigrate.report.terminal import explain, print_verdict


def printed(verdict, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    print_verdict(verdict, "old.py", "new.py")
    return capsys.readouterr().out


def test_a_divergence_fits_one_screen_and_says_everything(capsys, monkeypatch):
    verdict = diverged()
    verdict.notes *= 30
    text = printed(verdict, capsys, monkeypatch)
    assert len(text.splitlines()) < 24
    assert max(map(len, text.splitlines())) <= 80
    assert "and 27 more" in text
    for report in (" ".join(text.split()), explain(verdict)):
        assert report.startswith("DIVERGED at step 25")
        for field in ("stage", "variable", "legacy_location", "port_location", "gap", "cause"):
            assert getattr(verdict.divergence, field) in report
        for fact in ("epsilon=1e-8", "never run", "--steps all", "1.23 ms", "0.8 ms (2 traces)"):
            assert fact in report


def test_the_other_verdicts_say_how_many_steps_they_cover(capsys, monkeypatch):
    text = printed(Verdict("equivalent", 2000, margin=0.25), capsys, monkeypatch)
    assert text.startswith("EQUIVALENT over 2,000 steps")
    assert all(fact in text for fact in ("old.py", "new.py", "25% of its tolerance"))
    text = explain(Verdict("inconclusive", 0, reason="the port never trained"))
    assert text.startswith("INCONCLUSIVE after 0 steps")
    assert "the port never trained" in text


def test_names_stay_text(capsys, monkeypatch):
    verdict = diverged(HOSTILE)
    for text in (printed(verdict, capsys, monkeypatch), explain(verdict)):
        assert "[red]$\\bad$:smile:\\x1b[2J\\u202e重み" in "".join(text.split())


def test_an_ascii_terminal_gets_escapes(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    print_verdict(diverged("重"), "old.py", "new.py")
    assert b"\\u91cd" in stream.buffer.getvalue()


def test_json_is_strict_and_loses_nothing_else():
    verdict = diverged(HOSTILE)
    assert Verdict.from_dict(json.loads(to_json(verdict.to_dict()))) == verdict
    odd = {"a": [math.nan, (math.inf, {"b": -math.inf}), 1.5]}
    assert json.loads(to_json(odd)) == {"a": [None, [None, {"b": None}], 1.5]}
