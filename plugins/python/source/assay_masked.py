"""What stands in for a masked value, which never reaches this process.

A stand-in is no `str`, so nothing can read a placeholder out of it by accident. It may be turned
into text only by the helpers here, and that text is a stand-in too. Any other use ends the run.
"""
from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable, NoReturn

PLACEHOLDER = "***"
SCRIPT = "<filter>"
SCALAR, CONTAINER, TEXT = range(3)
TYPES_OF_NATURE = {SCALAR: (str, int, float, bool), CONTAINER: (dict, list), TEXT: (str,)}
COMPUTING = """
    abs and bytes call contains delitem divmod float floordiv ge getitem gt hash index int invert
    iter le len lshift lt mod mul neg next or pos pow rand rdivmod reversed rfloordiv rlshift rmod
    rmul ror round rpow rrshift rshift rsub rtruediv rxor setitem sub truediv trunc xor
"""


class State:
    # Ends the run, given a field and a line.
    stop: Callable[[str, int], NoReturn]
    # The fields turned into text by the innermost `show`; None outside one.
    shown: list[str] | None = None
    kinds: dict[tuple[str, int], type[Masked]] = {}


def refuse(value: Masked, *_: object) -> NoReturn:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename != SCRIPT:
        frame = frame.f_back
    State.stop(type(value).field, frame.f_lineno if frame.f_back else 0)


class Masked:
    __slots__ = ("parts",)
    field: str
    nature: int
    # A token, if there is one. Of text also a stand-in or a pair of parts, so that appending copies
    # nothing.
    parts: Any

    def __getattribute__(self, name: str) -> Any:
        if name == "__class__" and State.shown is not None:
            return type(self)
        if type(self).nature == TEXT and name in ("strip", "lstrip", "rstrip"):
            return lambda *characters: (
                refuse(self) if "".join(characters).strip()
                else masked_text(type(self).field, getattr(text_of(self), name)(*characters)))
        refuse(self)

    def __str__(self) -> str:
        if State.shown is None:
            refuse(self)
        State.shown.append(type(self).field)
        return text_of(self)

    def __repr__(self) -> str:
        return repr(str(self))

    def __format__(self, layout: str) -> str:
        try:
            return format(str(self), layout)
        except ValueError:  # a layout for numbers
            return str(self)

    def __add__(self, other: Any) -> Masked:
        natures = (type(self).nature, type(other).nature) if is_masked(other) else ()
        if not (TEXT in natures or type(other) is str):
            refuse(self)
        return masked_text(type(self).field, (self, other))

    def __radd__(self, other: Any) -> Masked:
        if type(other) is not str:
            refuse(self)
        return masked_text(type(self).field, (other, self))

    def __eq__(self, other: object) -> bool:
        return False if other is None else refuse(self)

    def __bool__(self) -> bool:
        is_text = type(self).nature == TEXT
        return (is_text and bool(text_of(self).replace(PLACEHOLDER, ""))) or refuse(self)


for operation in COMPUTING.split():
    setattr(Masked, f"__{operation}__", refuse)


def kind_for(field: str, nature: int) -> type[Masked]:
    """The class names the field, so that Python's own type errors do."""
    if (field, nature) not in State.kinds:
        name = f"masked {ascii(field)[1:-1][:30]}"
        State.kinds[field, nature] = type(
            name, (Masked,), {"__slots__": (), "field": field, "nature": nature})
    return State.kinds[field, nature]


def is_masked(value: object) -> bool:
    return issubclass(type(value), Masked)


def masked_text(field: str, parts: object) -> Masked:
    value = kind_for(field, TEXT)()
    value.parts = parts
    return value


def text_of(value: Masked) -> str:
    pieces = []
    pending: list[Any] = [value]
    while pending:
        part = pending.pop()
        if type(part) is tuple:
            pending += reversed(part)
        elif not is_masked(part):
            pieces.append(part)
        else:
            try:
                pending.append(object.__getattribute__(part, "parts"))
            except AttributeError:
                pieces.append(PLACEHOLDER)
    return "".join(pieces)


def show(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """Calls a function that lays values out as text."""
    fields: list[str] = []
    outer, State.shown = State.shown, fields
    try:
        text = function(*arguments, **options)
    finally:
        State.shown = outer
    if fields and type(text) is not str:
        refuse(masked_text(fields[0], ""))
    return masked_text(fields[0], text) if fields else text


def plain(value: Any) -> Any:
    return str(value) if is_masked(value) else value


def join(separator: Any, items: Iterable[Any]) -> Any:
    listed = list(items)
    try:
        return separator.join(listed)
    except TypeError:
        return show(separator.join, map(plain, listed))


def modulo(left: Any, right: Any) -> Any:
    return show(left.__mod__, right) if type(left) is str else left % right


def known(value: Any) -> Any:
    """For tests that Python gives a class no say in."""
    return refuse(value) if is_masked(value) else value


def is_instance(value: Any, wanted: Any) -> bool:
    if not issubclass(type(value), Masked):
        return isinstance(value, wanted)
    answers = {issubclass(kind, wanted) for kind in TYPES_OF_NATURE[type(value).nature]}
    return answers.pop() if len(answers) == 1 else refuse(value)


def inspect_exception() -> None:
    """Ends the run if the exception in hand says that a function would not take a stand-in."""
    error = sys.exception()
    if isinstance(error, TypeError) and error.args and type(error.args[0]) is str:
        blamed = [kind for kind in State.kinds.values() if kind.__name__ in error.args[0]]
        if blamed:
            State.stop(max(blamed, key=lambda kind: len(kind.__name__)).field, line_of(error))


def line_of(error: BaseException) -> int:
    line, trace = 0, error.__traceback__
    while trace:
        line = trace.tb_lineno if trace.tb_frame.f_code.co_filename == SCRIPT else line
        trace = trace.tb_next
    return line


def teach(name: str, module: Any) -> None:
    """Lets the functions of a module that only lay values out pass stand-ins along."""
    if name == "json":
        dumps = module.dumps

        def dump_json(*arguments: Any, default: Any = None, **options: Any) -> Any:
            other = default or sys.modules["json"].JSONEncoder().default
            return show(dumps, *arguments, **options,
                        default=lambda value: str(value) if is_masked(value) else other(value))
        module.dumps = dump_json
    elif name == "yaml":
        dumper = sys.modules["yaml"].SafeDumper
        dumper.add_multi_representer(Masked, lambda self, value: self.represent_str(str(value)))
        ignores = dumper.ignore_aliases
        dumper.ignore_aliases = lambda self, value: is_masked(value) or ignores(self, value)
        safe_dump = module.safe_dump
        module.safe_dump = lambda *arguments, **options: show(safe_dump, *arguments, **options)
    elif member := {"html": "escape", "textwrap": "indent"}.get(name):
        function = getattr(module, member)
        setattr(module, member, lambda text, *rest, **options: show(
            lambda: function(plain(text), *rest, **options)))


HELPERS: dict[str, object] = {
    "isinstance": is_instance,
    "__show": show,
    "__shown": lambda function: lambda value: show(function, value),
    "__join": join,
    "__modulo": modulo,
    "__known": known,
    "__inspect_exception": inspect_exception,
}
