"""Import statements: every spelling of TF1 gives way to `import tensorflow as tf`."""

import ast

from tfmigrate.convert.analysis.values import Function, Imported
from tfmigrate.convert.writing import expressions
from tfmigrate.convert.writing.writer import Writer


def is_of_tensorflow(writer: Writer, alias: ast.alias) -> bool:
    values = writer.facts.values_of(alias)
    return any(isinstance(v, Imported) and v.name.partition(".")[0] == "tf" for v in values)


def statement(writer: Writer, node: ast.Import | ast.ImportFrom) -> str:
    names = [_alias(writer, alias) for alias in node.names]
    if names == [ast.unparse(alias) for alias in node.names]:
        return writer.document.of(node)
    if not any(names):
        same = ast.unparse(node) == writer.preamble.import_line("tf")
        return writer.document.of(node) if same and node in writer.document.tree.body else ""
    source = (
        f"from {'.' * node.level}{node.module or ''} " if isinstance(node, ast.ImportFrom) else ""
    )
    return f"{source}import {', '.join(filter(None, names))}"


def _alias(writer: Writer, alias: ast.alias) -> str | None:
    if is_of_tensorflow(writer, alias) or expressions.all_erased(writer, alias):
        return None
    for value in writer.facts.values_of(alias):
        if isinstance(value, Function) and value.node in writer.stages.layers:
            return ast.unparse(ast.alias(writer.naming.class_for(value.node), alias.asname))
    return ast.unparse(alias)
