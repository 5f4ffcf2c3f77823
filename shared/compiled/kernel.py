"""The decorators that compile a function: `@kernel`, and `@entry` for those that Python calls.

A kernel has one signature, taken from its annotations. It allocates nothing, raises nothing and
takes positional arguments only. Called by another kernel, it is kept as LLVM code for the caller
to link. Machine code is made only for what Python calls, which keeps the first start short.
"""

import inspect
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import binding as llvm
from numba import from_dtype, types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import make_concrete_template

from jetfall.shared.compiled import cache, field_access  # noqa: F401 (it registers itself)
from jetfall.shared.compiled.record import Array, RecordType

Function = TypeVar("Function", bound=Callable[..., Any])

# No reference counts, since nothing allocates; and no exception from a division by zero.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PLAIN_TYPES = {
    None: types.none,
    bool: types.boolean,
    int: types.int64,
    float: types.float64,
    bytes: types.Bytes(types.uint8, 1, "C", readonly=True),
    Array[int]: types.CPointer(types.int64),
    Array[float]: types.CPointer(types.float64),
}
# A call with only these is safe without the dispatcher's type check, which is most of its cost.
_SELF_CHECKING_TYPES = (RecordType, types.Integer, types.Float, types.Boolean, types.Bytes)


def _numba_type(annotation: Any) -> Any:
    if annotation in _PLAIN_TYPES:
        return _PLAIN_TYPES[annotation]
    if typing.get_origin(annotation) is tuple:
        return types.Tuple([_numba_type(part) for part in typing.get_args(annotation)])
    if typing.get_origin(annotation) is np.ndarray:  # np.ndarray[tuple[int, int], np.dtype[...]]
        shape, dtype = typing.get_args(annotation)
        item = from_dtype(np.dtype(typing.get_args(dtype)[0]))
        return types.Array(item, len(typing.get_args(shape)), "C")
    if hasattr(annotation, "_numba_type_"):
        return annotation._numba_type_
    fields = inspect.get_annotations(annotation, eval_str=True).values()  # a NamedTuple
    return types.BaseTuple.from_types([_numba_type(field) for field in fields], annotation)


class CompileError(Exception):
    """A kernel does not compile.

    Not one of Numba's errors: it retries those in each caller, which takes exponential time.
    """


@contextmanager
def _naming_failure(function: Callable[..., Any]) -> Iterator[None]:
    try:
        yield
    except CompileError as error:  # a callee's, which needs no trace of Numba's passes
        raise error.with_traceback(None) from error.__cause__
    except Exception as error:
        name = f"{function.__module__}.{function.__name__}"
        raise CompileError(f"the kernel {name} does not compile: {error}") from error


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that the final caller will optimise and turn into machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def restore(self, bitcode: bytes) -> None:
        self._final_module = llvm.parse_bitcode(bitcode)
        self._finalize_final_module()

    def bitcode(self) -> bytes:
        return bytes(self.serialize_using_bitcode()[-1])


class _EntryLibrary(JITCodeLibrary):  # type: ignore[misc]
    """An entry with all that it calls, optimised as a whole program."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:  # a callee, which nobody else calls
                function.linkage = llvm.Linkage.internal
        options = llvm.create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization = True
        passes = llvm.create_pass_builder(self._codegen._tm, options)
        passes.getModulePassManager().run(self._final_module, passes)


class _EntryCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing_context: Any, context: Any, _: None, *rest: Any) -> None:
        library = _EntryLibrary(context.codegen(), "entry")
        library.enable_object_caching()
        super().__init__(typing_context, context, library, *rest)


class _EntryCache:
    """Our cache, in the shape that Numba's dispatcher expects."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        # No `context.refresh()`: it imports all that the compiler could need, and SciPy with it.
        saved = cache.load(self._function, "entry")
        return saved and compiler.CompileResult._rebuild(context, *saved)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            raise TypeError(f"{self._function.__name__} reads a global that is not a constant")
        (name, kind, (machine_code, bitcode)), *rest = compiled._reduce()
        library = name, kind, (machine_code, _symbols_only(bitcode))
        cache.save(self._function, "entry", (library, *rest))


def _symbols_only(bitcode: bytes) -> bytes:
    """Numba keeps an entry's LLVM code in memory for callers, but ours link the kernel's own."""
    module = llvm.parse_bitcode(bitcode)
    symbols = (*module.functions, *module.global_variables)
    lines = (f'@"{each.name}" = global i8 0' for each in symbols if not each.is_declaration)
    return bytes(llvm.parse_assembly("\n".join(lines)).as_bitcode())


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A function that is compiled, or read from the cache, when it is first needed."""

    __slots__ = ("__call__",)  # so that each kernel has its own, with no Python in between

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, targetoptions=dict(_OPTIONS), pipeline_class=_EntryCompiler)
        self.__call__ = partial(CPUDispatcher.__call__, self)
        self._cache = _EntryCache(function)  # type: ignore[misc]
        cache.sources_of(function)  # read now, or an upgrade mid-run would file old code as new

    @cached_property
    def _signature(self) -> Any:
        hints = inspect.get_annotations(self.py_func, eval_str=True)
        result = _numba_type(hints.pop("return"))
        return result(*(_numba_type(hint) for hint in hints.values()))

    @property
    def is_cached(self) -> bool:
        return cache.has(self.py_func, "entry")

    def prepare(self) -> None:
        """Make it callable from Python."""
        with global_compiler_lock, _naming_failure(self.py_func):
            if not self.overloads:
                compiled = self.compile(self._signature)
                self.disable_compile()
                if all(isinstance(each, _SELF_CHECKING_TYPES) for each in self._signature.args):
                    self.__call__ = compiled

    def _compile_for_args(self, *arguments: Any) -> Any:
        self.prepare()
        return self

    @cached_property
    def _numba_type_(self) -> Any:
        """Numba asks for this when another kernel names this one."""
        with _naming_failure(self.py_func):
            descriptor, library = self._linkable()
        self.targetctx.insert_user_function(self, descriptor, [library])
        return types.Function(make_concrete_template(self.__name__, self, [self._signature]))

    def _linkable(self) -> tuple[Any, Any]:
        library = _LinkOnlyLibrary(self.targetctx.codegen(), self.__name__)
        if saved := cache.load(self.py_func, "link"):
            library.restore(saved[1])
            return saved[0], library
        flags = compiler.Flags()
        self.targetdescr.options.parse_as_flags(flags, {**_OPTIONS, "no_cpython_wrapper": True})
        flags.no_compile = True
        arguments, result = self._signature.args, self._signature.return_type
        descriptor = compiler.compile_extra(
            self.typingctx, self.targetctx, self.py_func, arguments, result, flags, {}, library
        ).fndesc
        descriptor.typemap = descriptor.calltypes = None
        cache.save(self.py_func, "link", (descriptor, library.bitcode()))
        return descriptor, library


_entries: list[Kernel] = []


def kernel(function: Function) -> Function:
    """Compile a function that other kernels call. Python may too, at the price of a compile."""
    return cast(Function, Kernel(function))


def entry(function: Function) -> Function:
    """Compile a function that Python calls during play. `prepare_entries` readies it before."""
    _entries.append(Kernel(function))
    return cast(Function, _entries[-1])


def unchecked(function: Function) -> Function:
    """An entry without the check of its arrays' types, for a caller that has made sure of them."""
    wanted = cast(Kernel, function)
    wanted.prepare()
    return cast(Function, wanted.get_overload(wanted.signatures[0]))


def entries() -> list[Kernel]:
    """Every entry of the modules imported so far."""
    return list(_entries)


def prepare_entries() -> None:
    for each in _entries:
        each.prepare()
