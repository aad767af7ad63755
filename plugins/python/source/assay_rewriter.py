"""Routes a script's ways of making text, and of ignoring errors, through assay_masked's helpers."""
from __future__ import annotations

import ast


def helper(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(f"__{name}", ast.Load()), list(arguments), [])


def is_named(node: ast.AST, *names: str) -> bool:
    return isinstance(node, ast.Name) and node.id in names


def hides_culprit(call: ast.Call) -> bool:
    """Whether this function's TypeError leaves out the type that it was given."""
    if isinstance(call.func, ast.Attribute):
        return call.func.attr in ("fromhex", "fromisoformat", "maketrans")
    return is_named(call.func, "int", "bytes") and len(call.args) + len(call.keywords) > 1


class Rewriter(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        rewrite = getattr(self, f"rewrite_{type(node).__name__}", None)
        self.generic_visit(node)
        rewritten: ast.AST = rewrite(node) if rewrite else node
        return ast.copy_location(rewritten, node)

    def rewrite_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        template = ""
        values: list[ast.expr] = []
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                conversion = f"!{chr(part.conversion)}" if part.conversion > 0 else ""
                template += "{" + conversion + (":{}}" if part.format_spec else "}")
                values += [part.value, part.format_spec] if part.format_spec else [part.value]
            elif isinstance(part, ast.Constant):
                template += part.value.replace("{", "{{").replace("}", "}}")
        if not values:
            return node
        return helper("show", ast.Attribute(ast.Constant(template), "format", ast.Load()), *values)

    def rewrite_BinOp(self, node: ast.BinOp) -> ast.expr:
        is_layout = isinstance(node.op, ast.Mod) and not isinstance(node.right, ast.Constant)
        return helper("modulo", node.left, node.right) if is_layout else node

    def rewrite_Call(self, node: ast.Call) -> ast.expr:
        if is_named(node.func, "str", "repr", "format"):
            shown = helper("show", node.func, *node.args)
            shown.keywords = node.keywords
            return shown
        if node.args and hides_culprit(node) and not isinstance(node.args[0], ast.Starred):
            node.args[0] = helper("known", node.args[0])
        if is_named(node.func, "map") and len(node.args) == 2 and is_named(node.args[0], "str"):
            node.args[0] = helper("shown", node.args[0])
        if isinstance(node.func, ast.Attribute) and node.func.attr == "join" and (
                len(node.args) == 1 and not node.keywords):
            return helper("join", node.func.value, node.args[0])
        return node

    def rewrite_Compare(self, node: ast.Compare) -> ast.expr:
        operands = [node.left, *node.comparators]
        for operand in operands:
            call = operand.value if isinstance(operand, ast.Attribute) else operand
            if isinstance(call, ast.Call) and is_named(call.func, "type") and len(call.args) == 1:
                call.args[0] = helper("known", call.args[0])
        if any(isinstance(test, (ast.Is, ast.IsNot)) for test in node.ops) and not any(
                isinstance(operand, ast.Constant) and operand.value is None
                for operand in operands):
            node.left = helper("known", node.left)
            node.comparators = [helper("known", operand) for operand in node.comparators]
        return node

    def rewrite_Try(self, node: ast.Try) -> ast.stmt:
        handler = ast.ExceptHandler(None, None, [ast.Expr(helper("inspect_exception")),
                                                 ast.Raise()])
        node.body = [ast.Try(node.body, [handler], [], [])]
        return node


def rewrite(tree: ast.Module) -> ast.Module:
    Rewriter().generic_visit(tree)
    return ast.fix_missing_locations(tree)
