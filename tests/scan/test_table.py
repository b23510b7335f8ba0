"""`scan` says what the converter's table says, and the facts beside the table are true."""

import re
from pathlib import Path

import pytest

from tests.scan import survey
from tfmigrate.convert import availability, guide, rules
from tfmigrate.source.names import canonical

ROOT = Path(__file__).parents[2]
OPENING = "import tensorflow as tf\n"


def test_a_name_converts_exactly_if_the_converter_has_a_rule_for_it(found):
    facts = Path(availability.__file__).with_suffix(".txt").read_text(encoding="utf-8")
    names = {name.replace("*", "ANY") for name in rules.table() if name.startswith("tf.")}
    names |= set(re.findall(r"^tf\.\S+", facts, re.M))
    names = sorted(names - rules.namespaces())
    lines = [name.replace("tf.", "tf.compat.v1.", 1) for name in names]
    findings = {f.line: f for f in found(OPENING + "\n".join(lines))}
    assert len(findings) == len(names) > 1000
    for line, name in enumerate(map(canonical, lines), start=2):
        finding, rule = findings[line], rules.find(name)
        if rule:
            assert (finding.symbol, finding.status) == (name, "trap" if rule.trap else "converts")
            assert rule.trap in finding.detail
        elif not rules.find(finding.symbol) and not rules.knows(name):
            assert finding.status in ("removed", "manual")
            assert finding.detail == rules.advice_for(name)


def test_every_link_leads_to_a_heading_of_the_guide():
    text = (ROOT / "MIGRATION.md").read_text(encoding="utf-8")
    headings = set(re.findall(r"^##+ ([\w -]+)$", text, re.M))
    assert {*guide.SECTIONS.values(), guide.GENERAL} <= headings


@pytest.mark.parametrize(
    ("name", "anchor"),
    [
        ("tf.train.RMSPropOptimizer", "rmsprop-accumulator"),
        ("tf.contrib.slim.dropout", "dropout-rate"),
        ("tf.nn.rnn_cell.GRUCell", "gru-weights"),
        ("tf.image.resize_images", "image-resize"),
        ("tf.get_variable", "initializer-defaults"),
        ("tf.global_variables_initializer", "placeholders-and-sessions"),
    ],
)
def test_a_finding_links_to_its_section(found, name, anchor):
    assert [finding.guide for finding in found(OPENING + name)] == [f"MIGRATION.md#{anchor}"]


@pytest.mark.slow
def test_the_list_of_what_tf2_lacks_is_current(legacy_python):
    stored = Path(availability.__file__).with_suffix(".txt").read_text(encoding="utf-8")
    assert survey.differences(legacy_python) == stored
