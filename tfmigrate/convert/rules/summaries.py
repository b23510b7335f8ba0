"""Summaries, which are still fetched and then written, now through TF2's writer."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.values import Gone, Value
from tfmigrate.convert.rules import collections
from tfmigrate.convert.rules.collections import SUMMARIES
from tfmigrate.convert.rules.rule import Family, called, host, op

if TYPE_CHECKING:
    from tfmigrate.convert.analysis.use import Use
    from tfmigrate.convert.writing.call import Call

rules = Family("Summaries")


def _summary(use: Use) -> Value:
    return collections.add(use, SUMMARIES, use.tensor("summary", "no gradient"))


def _declare(kind: str, signature: str) -> None:
    def write(call: Call) -> str:
        made, collected = call.passed(f"@{kind}_summary"), call.collection(SUMMARIES)
        if collected and isinstance(syntax.parent(call.site), ast.Expr):
            return f"{collected}.append({made})"
        return f"@collected({collected}, {made})" if collected else made

    rules.add(f"summary.{kind}", signature, "a serialized summary", _summary, write)


_declare("scalar", "name tensor")
_declare("histogram", "name values")
_declare("image", "name tensor max_outputs")


@rules.writes("summary.merge_all", "", "the list of summaries", lambda use: _merged(use))
def merge_all(call: Call) -> str:
    return f"@merged_summaries({call.collection(SUMMARIES)})"


def _merged(use: Use) -> Value:
    made = collections.read(use, SUMMARIES)
    made.traits = made.traits - {"nested"} | {"summary"}
    return made


rules.add("summary.merge", "inputs", "@merged_summaries", op("summary"))


@rules.writes("Summary", "value", "a serialized summary", host)
def summary(call: Call) -> str:
    """The protocol buffer that programs fill by hand, to log Python numbers."""
    if "value" not in call:
        raise call.refusal("an empty tf.Summary is not supported", "pass `value=[...]` to it")
    return f"@merged_summaries({call['value']})"


rules.add("tf.Summary.Value", "* tag>name simple_value>tensor", "@scalar_summary", host)


def _writer(use: Use) -> Value:
    made = use.node("object", inputs=[])
    made.type = "FileWriter"
    return made


@rules.writes(
    "summary.FileWriter",
    "logdir graph- max_queue- flush_secs- graph_def- filename_suffix",
    "tf.summary.create_file_writer",
    _writer,
)
def file_writer(call: Call) -> str:
    return called(
        "tf.summary.create_file_writer", call["logdir"], *call.keywords("filename_suffix")
    )


@rules.writes(
    "FileWriter.add_summary", "summary global_step", "tf.summary.experimental.write_raw_pb", host
)
def add_summary(call: Call) -> str:
    return f"@write_summary({call['self']}, {call['summary']}, {call.get('global_step', '0')})"


for method in ("flush", "close"):
    rules.add(
        f"FileWriter.{method}",
        "",
        "the same",
        host,
        lambda call: f"{call.operand('self')}.{vars(vars(call.site)['func'])['attr']}()",
    )
rules.dropped("FileWriter.add_graph", "graph global_step", lambda _: Gone("setting"))
