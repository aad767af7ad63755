"""Prepares a script in the process that holds the document, and runs it in a fork of that."""
from __future__ import annotations

import __future__
import ast
import builtins
import gc
import sys
import warnings
from types import CodeType, ModuleType

import assay_masked as masked
from assay_allowed import BUILTINS, LATE_IMPORTS, MEMBERS, MODULES
from assay_checker import ENTRY, Refusal, check, check_shape
from assay_rewriter import rewrite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, NoReturn

    # Takes the fields of assay_outcome.
    Give = Callable[[int, bytes, bytes, int], Any]

OUTCOME_TEXT, OUTCOME_ERROR, OUTCOME_REFUSED, OUTCOME_MASKED = range(1, 5)
OUT_OF_MEMORY = b"MemoryError: the filter needs more memory than filters.memory_mb allows"

warnings.simplefilter("ignore")
sys.set_int_max_str_digits(0)


def compiled(tree: ast.Module) -> CodeType:
    # With this flag, annotations are never evaluated.
    code: CodeType = compile(tree, masked.SCRIPT, "exec", __future__.annotations.compiler_flag)
    return code


def words_in(tree: ast.Module) -> set[str]:
    """Names, members and strings, as operator.methodcaller takes a member as a string."""
    return {word for node in ast.walk(tree) for part in ("id", "attr", "name", "value")
            if isinstance(word := getattr(node, part, None), str)}


class Script:
    current: Script

    def __init__(self, source: str, uses_allow_list: bool):
        self.uses_allow_list = uses_allow_list
        try:
            self.tree = ast.parse(source, masked.SCRIPT)
            if uses_allow_list:
                check(self.tree)
            check_shape(self.tree)
            self.code = compiled(self.tree)
        except SyntaxError as error:
            raise Refusal("invalid_syntax", "syntax", type(error).__name__, error.msg,
                          (error.lineno or 1, max((error.offset or 1) - 1, 0))) from None
        except (RecursionError, MemoryError, ValueError) as error:
            raise Refusal("invalid_syntax", "syntax", type(error).__name__,
                          "the code is nested too deeply or holds a NUL", (1, 0)) from None
        words = words_in(self.tree)
        self.modules = words & MODULES
        for name in self.modules.union(*(LATE_IMPORTS.get(word, []) for word in words)):
            __import__(name)

    def names(self) -> dict[str, Any]:
        modules = {name: allowed_part_of(name) for name in self.modules}
        available = dict(vars(builtins))
        if self.uses_allow_list:
            available = {name: available[name] for name in BUILTINS}
            # Python's own C code imports through the caller's builtins too.
            available["__import__"] = lambda name, *rest: modules.get(name) or __import__(name)
        if masked.State.kinds:
            available.update(masked.HELPERS)
            for name, module in modules.items():
                masked.teach(name, module)
        return {**modules, "__builtins__": available, "__name__": "filter"}

    def result(self, data: object) -> Any:
        names = self.names()
        exec(compiled(rewrite(self.tree)) if masked.State.kinds else self.code, names)
        return names[ENTRY](data)


def method_caller(name: str, /, *arguments: Any, **options: Any) -> Any:
    if name not in MEMBERS:
        raise ValueError(f"`{name}` is not a member that a filter may call")
    return sys.modules["operator"].methodcaller(name, *arguments, **options)


def allowed_part_of(name: str) -> ModuleType:
    part = ModuleType(name)
    vars(part).update({member: value for member, value in vars(sys.modules[name]).items()
                       if member in MEMBERS and not isinstance(value, ModuleType)})
    if name == "operator":
        vars(part)["methodcaller"] = method_caller
    return part


def utf8(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def prepare(source: bytes, uses_allow_list: bool, give: Give) -> None:
    text = source.decode(errors="replace").removeprefix("\ufeff")
    try:
        Script.current = Script(text, uses_allow_list)
    except Refusal as refusal:
        give(OUTCOME_REFUSED, utf8(refusal.describe(text)), b"", refusal.place[0])
    except ImportError as error:
        give(OUTCOME_ERROR, utf8(f"{error}; install it for the system's Python"), b"", 0)


def explain(error: BaseException) -> bytes:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    masked.inspect_exception()
    masked.State.shown = []
    return utf8(f"{type(error).__name__}: {str(error)[:1000]}".removesuffix(": "))


def run(data: object, give: Give) -> None:
    """`give` does not return."""
    def stop(field: str, line: int) -> NoReturn:
        give(OUTCOME_MASKED, b"", utf8(field), line)
        raise SystemExit

    masked.State.stop = stop
    gc.set_threshold(100_000)
    gc.enable()
    try:
        result = Script.current.result(data)
        if masked.is_masked(result):
            give(OUTCOME_TEXT, masked.text_of(result).encode(), utf8(type(result).field), 0)
        if not isinstance(result, str):
            raise TypeError(f"{ENTRY} must return a str, not {type(result).__name__}; "
                            "use json.dumps or str")
        give(OUTCOME_TEXT, result.encode(), b"", 0)
    except BaseException as error:
        give(OUTCOME_ERROR, explain(error), b"", masked.line_of(error))
