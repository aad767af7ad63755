"""Holds a script to the allow-list, which catches mistakes early. The kernel is the boundary."""
from __future__ import annotations

import ast
import builtins

from assay_allowed import BUILTINS, FORBIDDEN_NAMES, INSTEAD, MEMBERS, MODULES

ENTRY = "filter_item"
REFUSED_NODES = (ast.ClassDef, ast.With, ast.Global, ast.Match, ast.TryStar, ast.AsyncFunctionDef,
                 ast.AsyncFor, ast.AsyncWith, ast.Await)
# Members that lead to frames and code, which a named tuple's fields must not unlock.
INTERNAL_PREFIXES = ("_", "ag_", "co_", "cr_", "f_", "gi_", "tb_")


class Refusal(Exception):
    def __init__(self, kind: str, field: str, value: str, reason: str, place: tuple[int, int]):
        super().__init__(reason)
        self.kind = kind
        self.field = field
        self.value = value
        self.place = place

    def describe(self, source: str) -> str:
        line, column = self.place
        fragment = "".join(source.split("\n")[line - 1:line]).strip()[:120]
        return (f"{self}. blocked_kind={self.kind} blocked_field={self.field} "
                f"blocked_value={self.value} source_fragment={fragment!r} source_line={line} "
                f"source_column={column}")


def place_of(node: ast.AST) -> tuple[int, int]:
    return node.lineno, node.col_offset


def blocked(kind: str, field: str, value: str, node: ast.AST, advice: str) -> Refusal:
    reason = f"`{value}` is not allowed in a filter; {INSTEAD.get(value, advice)}"
    return Refusal(f"disallowed_{kind}", field, value, reason, place_of(node))


def check_shape(tree: ast.Module) -> None:
    shape = f"write exactly one `def {ENTRY}(data):`, with helpers and constants inside it"
    body = [node for node in tree.body[ast.get_docstring(tree) is not None:]
            if not isinstance(node, ast.Import)]
    entry = next((node for node in body if isinstance(node, ast.FunctionDef)), None)
    if entry is None or len(body) > 1:
        extra = next((node for node in body if node is not entry), None)
        raise Refusal("invalid_module_body", "node_type", type(extra or tree).__name__, shape,
                      place_of(extra) if extra else (1, 0))
    if entry.name != ENTRY:
        raise Refusal("invalid_function_name", "name", entry.name, shape, place_of(entry))
    if (signature := ast.unparse(entry.args)).partition(":")[0] != "data" or (
            len(entry.args.args) != 1 or entry.args.kwonlyargs or entry.args.defaults
            or entry.args.vararg or entry.args.kwarg):
        raise Refusal("invalid_function_signature", "args", signature, shape, place_of(entry))


def name_bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else None
    if isinstance(node, ast.arg):
        return node.arg
    if isinstance(node, ast.alias):
        return node.asname
    return node.name if isinstance(node, (ast.FunctionDef, ast.ExceptHandler)) else None


def is_reserved(name: str) -> bool:
    return name.startswith("__") or name in FORBIDDEN_NAMES


def tuple_fields(call: ast.Call) -> list[str]:
    if not (isinstance(call.func, ast.Attribute) and call.func.attr == "namedtuple"):
        return []
    text = " ".join(str(node.value) for node in ast.walk(call) if isinstance(node, ast.Constant))
    return [word for word in text.replace(",", " ").split()
            if not word.startswith(INTERNAL_PREFIXES)]


class Checker:
    def __init__(self, tree: ast.Module):
        self.nodes = list(ast.walk(tree))
        calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        self.callees = {call.func for call in calls}
        self.members = MEMBERS.union(*map(tuple_fields, calls))
        self.known = BUILTINS | MODULES | set(map(name_bound_by, self.nodes))

    def first_refusal(self) -> Refusal | None:
        refusals = [refusal for refusal in map(self.judge, self.nodes) if refusal]
        return min(refusals, key=lambda refusal: refusal.place) if refusals else None

    def judge(self, node: ast.AST) -> Refusal | None:
        if isinstance(node, REFUSED_NODES):
            return blocked("node_type", "node_type", type(node).__name__, node,
                           "use plain functions, loops and try")
        if isinstance(node, ast.comprehension) and node.is_async:
            return blocked("async_comprehension", "node_type", "async", node.iter, "leave it out")
        if isinstance(node, ast.FunctionDef) and node.decorator_list:
            return blocked("decorator", "decorator", "@", node.decorator_list[0],
                           "call the decorator as a function")
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            return self.judge_import(node)
        if isinstance(node, ast.Attribute):
            return self.judge_member(node)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            return self.judge_name(node)
        if (name := name_bound_by(node)) and is_reserved(name):
            kinds = {ast.arg: "argument", ast.FunctionDef: "nested_function_name"}
            return blocked(kinds.get(type(node), "name"), "name", name, node, "rename it")
        if isinstance(node, ast.keyword) and node.arg and node.arg.startswith("__"):
            return blocked("keyword_argument", "name", node.arg, node, "rename it")
        return None

    def judge_import(self, node: ast.Import | ast.ImportFrom) -> Refusal | None:
        modules = f"these modules are available: {', '.join(sorted(MODULES))}"
        if isinstance(node, ast.ImportFrom):
            advice = f"write {node.module}.{node.names[0].name} where you use it"
            return blocked("import", "module", f"from {node.module}", node,
                           advice if node.module in MODULES else modules)
        return next((blocked("import", "module", alias.name, node, modules)
                     for alias in node.names if alias.name not in MODULES), None)

    def judge_member(self, node: ast.Attribute) -> Refusal | None:
        is_called = node in self.callees
        reads_name = node.attr == "__name__" and isinstance(node.ctx, ast.Load) and not is_called
        if node.attr in self.members or reads_name:
            return None
        if node.attr.startswith("_"):
            return blocked("attribute", "attribute", node.attr, node, "use public members")
        return blocked("method" if is_called else "attribute_read", "attribute", node.attr, node,
                       f'for a key of a dict, write value["{node.attr}"]')

    def judge_name(self, node: ast.Name) -> Refusal | None:
        is_called = node in self.callees
        is_missing = node.id not in self.known and (is_called or hasattr(builtins, node.id))
        if not (is_missing or is_reserved(node.id)):
            return None
        functions = ", ".join(sorted(name for name in BUILTINS if name.islower()))
        return blocked("function" if is_called else "name", "name", node.id, node,
                       f"use a function that you define, or one of: {functions}")


def check(tree: ast.Module) -> None:
    if refusal := Checker(tree).first_refusal():
        raise refusal
