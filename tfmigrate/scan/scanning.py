"""Which of the TensorFlow names in a tree are uses of TF1.

A name or argument that only TF1 has is one anywhere. A name that both have, such as `tf.where`, is
one only in TF1 code: a file with a use of the first kind, or a module that such a file imports.
"""

import ast
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tfmigrate.convert import availability
from tfmigrate.scan.findings import Finding, Judgement, is_unchanged, judge
from tfmigrate.scan.modules import Module, Project, read
from tfmigrate.scan.references import Reference
from tfmigrate.scan.walking import find_files
from tfmigrate.source.names import canonical

COMPAT = "tensorflow.compat.v1"


@dataclass
class ScannedFile:
    path: Path
    modules: list[str]
    problems: list[Finding]
    certain: list[Finding] = field(default_factory=list)
    if_tf1: list[Finding] = field(default_factory=list)
    is_tf1: bool = False

    @property
    def findings(self) -> list[Finding]:
        found = self.problems + self.certain + (self.if_tf1 if self.is_tf1 else [])
        return sorted(found, key=lambda each: (each.cell or 0, each.line, each.column))


def scan(paths: Sequence[Path], excluded: Sequence[str] = ()) -> list[ScannedFile]:
    project = Project([path for path in paths if path.is_dir()])
    files = [_scan_file(path, project) for path in find_files(paths, excluded)]
    by_path = {Path(os.path.abspath(file.path)): file for file in files}
    waiting = [file for file in files if file.is_tf1]
    while waiting:
        importer = waiting.pop()
        for module in importer.modules:
            path = project.file_of(importer.path, module)
            if path in by_path and not by_path[path].is_tf1:
                by_path[path].is_tf1 = True
                waiting.append(by_path[path])
    return files


def _scan_file(path: Path, project: Project) -> ScannedFile:
    references, problems = read(path)
    module, file = Module.of(path, references), path.as_posix()
    scanned = ScannedFile(path, references.modules, problems)
    scanned.certain = [_finding(file, each, judge(each.dotted)) for each in references.methods]
    bindings = []
    for reference in references.found:
        dotted = project.tensorflow_name(module, reference)
        name = dotted and canonical(dotted)
        if not dotted or not name:
            continue
        # Nothing tells which names the star of a removed module brings.
        is_opaque = name.endswith(".*") and availability.fate_of(name) == "removed"
        judgement = judge(name if is_opaque else name.removesuffix(".*"))
        finding = _finding(file, reference, judgement)
        is_compat = f"{dotted}.".startswith(f"{COMPAT}.")
        is_gone = availability.fate_of(name) is not None
        if reference.only_binds and not is_opaque:
            bindings += [finding] if is_gone or is_compat else []
        elif is_gone or (is_compat and _spells_v1(reference)) or _has_tf1_argument(reference, name):
            scanned.certain.append(finding)
        elif not is_unchanged(judgement.symbol):
            scanned.if_tf1.append(finding)
    scanned.is_tf1 = bool(scanned.certain or bindings)
    # An import speaks for itself only if nothing that comes from it is listed.
    symbols = {finding.symbol for finding in scanned.certain + scanned.if_tf1}
    used = {
        symbol.rsplit(".", cut)[0] for symbol in symbols for cut in range(symbol.count(".") + 1)
    }
    scanned.certain += [finding for finding in bindings if finding.symbol not in used]
    return scanned


def _finding(file: str, reference: Reference, judgement: Judgement) -> Finding:
    node = reference.node
    return Finding(file, reference.cell, node.lineno, node.col_offset + 1, *judgement)


def _spells_v1(reference: Reference) -> bool:
    """`tf.compat.v1.matmul` has to be edited, unlike `tf.matmul` below an import of compat.v1."""
    node = reference.node
    while isinstance(node, ast.Attribute) and node.attr != "v1":
        node = node.value
    return isinstance(node, ast.Attribute)


def _has_tf1_argument(reference: Reference, name: str) -> bool:
    if reference.call is None:
        return False
    if name == "tf.nn.dropout" and len(reference.call.args) > 1:
        # The second argument is the share to keep in TF1 and the share to drop in TF2.
        share = reference.call.args[1]
        if "keep" in getattr(share, "id", getattr(share, "attr", "")).lower():
            return True
    old = availability.tf1_keywords(name)
    return any(keyword.arg in old for keyword in reference.call.keywords)
