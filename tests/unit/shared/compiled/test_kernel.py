"""Compile errors, and the private parts of Numba that the compiler overrides."""

import inspect
import runpy
from collections import Counter

import pytest
from numba.core import codegen, dispatcher, event, types

from jetfall.shared.compiled.kernel import CompileError

DEPTH = 4
HEAD = """
from types import ModuleType
from jetfall.shared.compiled.kernel import kernel
module = ModuleType("module")

@kernel
def level_0(value: {annotation}) -> int:
    return {body}
module.level_0 = level_0
"""
CALLER = """
@kernel
def level_{level}(value: int) -> int:
    return {callee}(value) + {callee}(value + 1)
module.level_{level} = level_{level}
"""


@pytest.mark.parametrize("prefix", ["", "module."])
@pytest.mark.parametrize(
    ("annotation", "body", "cause"),
    [("int", "value.missing", "missing"), ("'int.absent'", "value", "absent")],
)
def test_an_error_in_a_deep_kernel_is_named_and_nothing_is_tried_twice(
    tmp_path, prefix, annotation, body, cause
):
    callers = (CALLER.format(level=n + 1, callee=f"{prefix}level_{n}") for n in range(DEPTH))
    path = tmp_path / "broken.py"
    path.write_text(HEAD.format(annotation=annotation, body=body) + "".join(callers))
    top = runpy.run_path(str(path), run_name="broken")[f"level_{DEPTH}"]
    with (
        event.install_recorder("numba:run_pass") as passes,
        pytest.raises(CompileError, match=rf"(?s)^the kernel broken.level_0 does not .*{cause}"),
    ):
        top(1)
    starts = [each.data for _, each in passes.buffer if each.is_start]
    tries = Counter(each["qualname"] for each in starts if "translate_bytecode" in each["name"])
    assert set(tries.values()) == {1}


# Numba would skip an override whose name it had changed, with no error.
@pytest.mark.parametrize(
    ("base", "use"),
    [
        (codegen.CPUCodeLibrary, "self._optimize_final_module()"),
        (codegen.CPUCodeLibrary, "self._finalize_final_module()"),
        (codegen.CPUCodeLibrary, "self._final_module = "),
        (codegen.CPUCodeLibrary, "self._finalized = True"),
        (codegen.CPUCodeLibrary, "object_code, shared_bitcode = data"),
        (codegen.CPUCodeLibrary, "linkage = 'linkonce_odr'"),
        (dispatcher._DispatcherBase, "def _compile_for_args("),
        (dispatcher.Dispatcher, "def _numba_type_("),
        (dispatcher.Dispatcher, "self._cache.load_overload("),
        (dispatcher.Dispatcher, "self._cache.save_overload("),
        (types.Record, "def mangling_args("),
        (types.Record, "def can_convert_to("),
        (types.IntEnumClass, "def member_type("),
    ],
)
def test_numba_still_has_each_hook_that_is_overridden(base, use):
    assert use in inspect.getsource(base)
