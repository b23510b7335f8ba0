"""What a name in a module stands for, going by its imports."""

import ast
from collections.abc import Iterator

# Other spellings of TF1's namespaces. They are applied in turn.
SPELLINGS = {
    "tf.python.framework.ops": "tf",
    "tf.python.framework.dtypes": "tf",
    "tf.python.ops.rnn_cell_impl": "tf.nn.rnn_cell",
    "tf.python.ops.rnn_cell": "tf.nn.rnn_cell",
    "tf.python.ops.rnn": "tf.nn",
    "tf.python.ops.control_flow_ops": "tf",
    "tf.python.ops.variable_scope": "tf",
    "tf.python.ops.array_ops": "tf",
    "tf.python.ops.math_ops": "tf",
    "tf.python.platform.flags": "tf.flags",
    "tf.python.platform.gfile": "tf.gfile",
    "tf.compat.v1": "tf",
    "tf.app.flags": "tf.flags",
}


def canonical(dotted: str) -> str | None:
    """The one spelling, from `tf`, of a name in TensorFlow; None for any other name."""
    if dotted.partition(".")[0] not in ("tensorflow", "tf"):
        return None
    name = "tf" + dotted.removeprefix("tensorflow").removeprefix("tf")
    for prefix, short in SPELLINGS.items():
        if name == prefix or name.startswith(f"{prefix}."):
            name = short + name.removeprefix(prefix)
    return name


class Imports:
    def __init__(self, trees: list[ast.Module]) -> None:
        self.bound: dict[str, str] = {}
        self.starred: list[str] = []
        self.modules: list[str] = []
        """Everything imported that may be a module. Relative names keep their leading dots."""
        for tree in trees:
            for node in ast.walk(tree):
                if isinstance(node, ast.Import):
                    self._add_import(node)
                elif isinstance(node, ast.ImportFrom):
                    self._add_import_from(node)

    def resolve(self, node: ast.expr) -> str | None:
        """The full dotted name of `tf.nn.relu` or the like, or None if no import leads to it."""
        if isinstance(node, ast.Name):
            return self.bound.get(node.id)
        if isinstance(node, ast.Attribute) and (owner := self.resolve(node.value)):
            return f"{owner}.{node.attr}"
        return None

    def used_in(self, tree: ast.Module) -> Iterator[str]:
        for node in ast.walk(tree):
            if isinstance(node, ast.Name | ast.Attribute) and (name := self.resolve(node)):
                yield name
            elif isinstance(node, ast.Name):
                yield from (f"{module}.{node.id}" for module in self.starred)

    def _add_import(self, node: ast.Import) -> None:
        for alias in node.names:
            top = alias.name.partition(".")[0]
            self.bound[alias.asname or top] = alias.name if alias.asname else top
            self.modules.append(alias.name)

    def _add_import_from(self, node: ast.ImportFrom) -> None:
        module = "." * node.level + (node.module or "")
        self.modules.append(module)
        for alias in node.names:
            if alias.name == "*":
                self.starred.append(module)
            else:
                name = f"{module}.{alias.name}" if node.module else module + alias.name
                self.bound[alias.asname or alias.name] = name
                self.modules.append(name)
