"""Replaces functions and methods that are written in C, wherever they have been imported to.

Assigning to `time.sleep` would miss every `from time import sleep` that ran before. So the function
object itself is changed, to call `PyObject_Call` on a Python callable.
"""

import ctypes
import gc
import types
from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
Undo = Callable[[], None]

_VARARGS_AND_KEYWORDS = 0x3
_NEW_FUNCTION = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)
_KEEP_FOR_EVER = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_IncRef", ctypes.pythonapi))
_TYPE_MODIFIED = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyType_Modified", ctypes.pythonapi))


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class _Function(ctypes.Structure):
    """CPython's PyCFunctionObject, after the header that all objects have."""

    _fields_ = tuple(
        (name, ctypes.c_void_p)
        for name in ("definition", "receiver", "module", "weak_references", "vectorcall")
    )


def copy_of(function: F) -> F:
    """A twin of a built-in function, which stays as it is when the first is redirected."""
    fields = _fields_of(function)
    return cast(F, _NEW_FUNCTION(fields.definition, fields.receiver, fields.module))


def redirect(function: Callable[..., Any], replacement: Callable[..., Any]) -> Undo:
    """Makes a built-in function call `replacement`."""
    before = _Function.from_buffer_copy(_fields_of(function))
    call = ctypes.cast(ctypes.pythonapi.PyObject_Call, ctypes.c_void_p)
    old = _MethodDef.from_address(before.definition)
    definition = _MethodDef(old.name, call, _VARARGS_AND_KEYWORDS, old.doc)
    # A module, so that the function still prints and pickles as a plain one.
    members = {"__call__": staticmethod(replacement)}
    receiver = type("module", (types.ModuleType,), members)(function.__module__ or "")
    _KEEP_FOR_EVER((definition, receiver))  # another thread may be inside it when it is undone
    _KEEP_FOR_EVER(receiver)  # the function's own reference

    def point_at(definition: int, receiver: int, vectorcall: int | None) -> None:
        fields = _fields_of(function)
        new = _Function(definition, receiver, fields.module, fields.weak_references, vectorcall)
        # One assignment, so that no other thread can call it half changed.
        (ctypes.c_char * ctypes.sizeof(new)).from_buffer(fields).raw = bytes(new)

    point_at(ctypes.addressof(definition), id(receiver), None)
    return lambda: point_at(before.definition, before.receiver, before.vectorcall)


def override(kind: type, name: str, value: object) -> Undo:
    """Sets an attribute of a built-in type, and so of the objects that exist already."""
    (attributes,) = gc.get_referents(kind.__dict__)
    before = attributes[name]
    _KEEP_FOR_EVER(value)  # the interpreter's caches point to it without a reference
    _KEEP_FOR_EVER(before)

    def put(new: object) -> None:
        attributes[name] = new
        _TYPE_MODIFIED(kind)

    put(value)
    return lambda: put(before)


def replace(owner: object, name: str, value: object) -> Undo:
    """Sets an attribute of a module or of a class that is written in Python."""
    was_own, before = name in vars(owner), getattr(owner, name)
    setattr(owner, name, value)
    return lambda: setattr(owner, name, before) if was_own else delattr(owner, name)


def _fields_of(function: Any) -> _Function:
    if isinstance(function, types.BuiltinFunctionType):
        fields = _Function.from_address(id(function) + object.__basicsize__)
        if fields.receiver == id(function.__self__):
            return fields
    raise RuntimeError(f"{function!r} is not CPython's own; has another library replaced it?")
