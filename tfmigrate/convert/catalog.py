"""The list of supported APIs. `python -m tfmigrate.convert.catalog > docs/convert-apis.md`."""

from collections import defaultdict

from tfmigrate.convert import rules
from tfmigrate.convert.rules.rule import REFUSALS, Rule

INTRODUCTION = """\
# The TF1 APIs that `convert` supports

Generated from the rules by `python -m tfmigrate.convert.catalog`. A call with an argument that is
not listed is refused. Names without `tf.` are members of objects. [convert.md](convert.md) has
the rest.
"""


def _becomes(rule: Rule) -> str:
    if not rule.becomes:
        return "nothing"
    if rule.becomes.startswith("@"):
        return f"`{rule.becomes[1:]}`, written into the output"
    if rule.becomes == rule.name:
        return "the same"
    return rule.becomes if " " in rule.becomes else f"`{rule.becomes}`"


def page() -> str:
    families: dict[str, dict[tuple[str, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    for rule in rules.table().values():
        arguments = ", ".join(rule.signature.understood()) if rule.signature else ""
        families[rule.family][arguments, _becomes(rule), rule.trap].append(f"`{rule.name}`")
    lines = [INTRODUCTION]
    for family, rows in sorted(families.items(), key=lambda pair: pair[0].lower()):
        lines += [
            f"## {family}\n",
            "| TF1 | Arguments | Becomes | Mind, by hand |",
            "|---|---|---|---|",
        ]
        lines += [f"| {' | '.join([', '.join(names), *row])} |" for row, names in rows.items()]
        lines.append("")
    advised: dict[str, list[str]] = defaultdict(list)
    for prefix, advice in sorted(REFUSALS.items()):
        advised[advice].append(f"`{prefix}`")
    lines += ["## Refused, with advice\n", "| TF1 | What to do |", "|---|---|"]
    lines += [f"| {', '.join(names)} | {advice} |" for advice, names in advised.items()]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
