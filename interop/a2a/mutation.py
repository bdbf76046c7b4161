"""One-line changes to the Python SDK's source, as text. Used by mutants.py."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from processes import expect

OTHER_COMPARISON: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
HANDLER = "server/request_handlers/default_request_handler_v2.py"
# Breakage that takes verdicts away and breaks no rule: file, function, old code, new code.
SILENT = {
    "refuses every message": (
        HANDLER,
        "_setup_active_task",
        "validate_history_length(params.configuration)",
        "raise InvalidParamsError",
    ),
    "never finishes a stream": (
        HANDLER,
        "on_message_send_stream",
        "yield event",
        "await asyncio.Event().wait()",
    ),
    "never cancels": (
        HANDLER,
        "on_cancel_task",
        "return await self._cancel_local(task_id, context)",
        "raise TaskNotCancelableError",
    ),
    "never calls a webhook": (
        "server/tasks/base_push_notification_sender.py",
        "send_notification",
        "not push_configs",
        "True",
    ),
}


@dataclass(frozen=True)
class Mutation:
    kind: str
    path: Path
    node: ast.stmt | ast.expr
    new: str

    def __str__(self) -> str:
        old = ast.unparse(self.node)
        return f"{self.path.name}:{self.node.lineno} {self.kind}: {old:.70} -> {self.new:.70}"

    def source(self) -> bytes:
        """The whole file after the change. Columns count bytes."""
        lines, node = self.path.read_bytes().splitlines(keepends=True), self.node
        start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
        last = node.end_lineno or node.lineno
        end = sum(map(len, lines[: last - 1])) + (node.end_col_offset or 0)
        whole = b"".join(lines)
        return whole[:start] + self.new.encode() + whole[end:]


def functions(path: Path) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield node


def silent(package: Path) -> Iterator[Mutation]:
    for kind, (file, name, old, new) in SILENT.items():
        found = [
            node
            for function in functions(package / file)
            if function.name == name
            for node in ast.walk(function)
            if isinstance(node, ast.stmt | ast.UnaryOp)
            and ast.unparse(node).strip("()") == old.strip("()")
        ]
        expect(len(found) == 1, f"{name} of {file} has `{old}` {len(found)} times")
        yield Mutation(kind, package / file, found[0], new)


def on_lines(path: Path, lines: Collection[int]) -> list[Mutation]:
    """Every mutation that begins on one of these lines, inside a function."""
    # By place, since a function inside another is walked twice.
    found = {
        (node.lineno, node.col_offset, kind): Mutation(kind, path, node, new)
        for function in functions(path)
        for inner in ast.walk(function)
        for kind, node, new in changes(inner)
        if node.lineno in lines
    }
    return [found[place] for place in sorted(found)]


def changes(node: ast.AST) -> Iterator[tuple[str, ast.stmt | ast.expr, str]]:
    match node:
        case ast.If(test) | ast.While(test) | ast.IfExp(test):
            yield "negate", test, f"(not ({ast.unparse(test)}))"
        case ast.Compare(left, [operator], right):
            other = ast.Compare(left, [OTHER_COMPARISON[type(operator)]()], right)
            yield "compare", node, ast.unparse(other)
        case ast.Return(ast.Constant(bool(value))):
            yield "return", node, f"return {not value}"
        case ast.Return(value) if value and ast.unparse(value) != "None":
            yield "return", node, "return None"
        # No client can see a docstring or a log line.
        case ast.Expr(ast.Constant() | ast.Call(ast.Attribute(ast.Name("logger")))):
            pass
        case (
            ast.Expr()
            | ast.Assign()
            | ast.AugAssign()
            | ast.Raise()
            | ast.Return()
            | ast.Break()
            | ast.Continue()
        ):
            yield "drop", node, "pass"
