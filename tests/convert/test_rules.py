"""Every rule is rewritten, leaves its look-alikes alone, and computes what TF1 computed."""

import ast
import tempfile
from pathlib import Path

import pytest

from tests.convert import harness
from tests.convert.examples import all_examples
from tfmigrate.convert import catalog, rules
from tfmigrate.convert.analysis.values import Imported
from tfmigrate.convert.project import Project
from tfmigrate.convert.rewriting import plan_for
from tfmigrate.source.names import Imports, canonical

EXAMPLES = all_examples()
FUNCTIONS = [name for name in rules.table() if name.startswith("tf.") and "*" not in name]
# They download their data, so only their rewriting is tested.
DOWNLOADS = [name for name in FUNCTIONS if name.endswith(".load_data")]
MORE = [*harness.read_cases("shapes_of_program.txt").values()]
MORE += harness.read_cases("projects_in_the_wild.txt").values()


def rules_used_by(source):
    with tempfile.TemporaryDirectory() as folder:
        harness.save(harness.files_of(source), Path(folder))
        facts = plan_for(Project(Path(folder, "main.py"))).facts
    values = [value for site in list(facts.values) for value in facts.values_of(site)]
    named = [rules.find(value.name) for value in values if isinstance(value, Imported)]
    return {rule.name for rule in named if rule} | {
        n for each in facts.rules.values() for n in each
    }


def test_every_rule_has_an_example():
    used = set().union(*map(rules_used_by, [*EXAMPLES.values(), *MORE]))
    # `slim.repeat` is spelled out before the plan is made.
    spelled_out = {"tf.contrib.slim.repeat", "tf.contrib.layers.repeat"}
    assert sorted(set(rules.table()) - used - spelled_out - set(DOWNLOADS)) == []


def test_each_example_is_rewritten_without_what_only_tf1_has():
    for name, source in EXAMPLES.items():
        tree = ast.parse(harness.converted(source))
        left = {canonical(each) for each in Imports([tree]).used_in(tree)}
        written = {rule.becomes for rule in rules.table().values()}
        old = [n for n in left & set(FUNCTIONS) if n not in written and not is_in_tf2(n)]
        assert old == [], name


def is_in_tf2(name):
    """TF2 has these too, with other arguments or meanings; the numbers show that they are right."""
    return name.removeprefix("tf.") in ("where", "gradients", "no_op", "control_dependencies")


@pytest.mark.parametrize("name", DOWNLOADS)
def test_data_sets_of_keras_are_loaded_from_keras(name):
    text = harness.converted(harness.program(f"data = {name}(seed=1)\n"))
    assert f"data = {name.removeprefix('tf.')}(seed=1)" in text and "import keras" in text


@pytest.mark.parametrize(
    "binding", ["import other as tf", "from other import tf", "tf = object()", "def f(tf):"]
)
def test_every_name_is_left_alone_where_tf_is_something_else(binding):
    indent = "    " if binding.endswith(":") else ""
    source = binding + "\n" + "".join(f"{indent}{name}(1, dim=2)\n" for name in FUNCTIONS)
    assert harness.converted(source) == source


def test_members_of_other_objects_are_left_alone():
    members = {name.partition(".")[2] for name in rules.table() if not name.startswith("tf.")}
    source = harness.program("".join(f"np.thing.{each}(1)\n" for each in sorted(members)))
    assert harness.converted(source) == source


def test_every_rule_refuses_an_argument_that_it_does_not_know():
    closed = [n for n in FUNCTIONS if (s := rules.table()[n].signature) and not s.open]
    _, obstacles = harness.draft(harness.program("".join(f"{n}(novel=1)\n" for n in closed)))
    expected = [f"the argument `novel` of {name} is not supported" for name in closed]
    assert [obstacle.problem for obstacle in obstacles] == expected


def test_examples_compute_what_compat_v1_computes(tmp_path):
    sources = {name: s for name, s in EXAMPLES.items() if not harness.needs_tensorflow_1(s)}
    harness.assert_all_same(harness.run_both(sources, tmp_path))


def test_contrib_examples_compute_what_tensorflow_1_computes(tmp_path, legacy_python):
    sources = {name: s for name, s in EXAMPLES.items() if harness.needs_tensorflow_1(s)}
    harness.assert_all_same(harness.run_both(sources, tmp_path, legacy_python))


@pytest.mark.slow
def test_all_examples_compute_what_tensorflow_1_computes(tmp_path, legacy_python):
    harness.assert_all_same(harness.run_both(EXAMPLES, tmp_path, legacy_python))


def test_the_documented_list_is_that_of_the_rules():
    page = Path(__file__).parents[2] / "docs" / "convert-apis.md"
    assert page.read_text(encoding="utf-8") == catalog.page()
