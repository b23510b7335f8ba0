import importlib
import inspect
import sys
import types

import pytest

from tfmigrate.errors import CannotRun
from tfmigrate.probes.patching import after_import, wrap


def doubled(original, *args, **kwargs):
    return 2 * original(*args, **kwargs)


def test_callbacks_run_in_order_once_the_import_is_done(tmp_path, monkeypatch):
    (tmp_path / "late_module.py").write_text("value = 1")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    seen = []
    after_import("late_module", lambda module: seen.append(module.value))
    after_import("late_module", lambda module: seen.append("second"))
    assert seen == []
    importlib.import_module("late_module")
    after_import("late_module", lambda module: seen.append("at once"))
    assert seen == [1, "second", "at once"]


def test_every_kind_of_method_keeps_its_binding_and_signature():
    class Owner:
        def plain(self, n=1):
            return n

        static = staticmethod(lambda n: n)
        of_class = classmethod(lambda cls, n: n)

    for name in ("plain", "static", "of_class"):
        wrap(Owner, name, doubled)
        assert getattr(Owner(), name)(3) == 6
    assert inspect.getfullargspec(Owner.plain).args == ["self", "n"]


def test_a_builtin_does_not_become_a_method():
    module = types.SimpleNamespace(length=len)
    wrap(module, "length", doubled)
    assert type("Holder", (), {"length": module.length})().length("ab") == 4


def test_a_missing_attribute_is_named():
    with pytest.raises(CannotRun, match=r"sys\.nothing"):
        wrap(sys, "nothing", doubled)
