"""Says which lines of the Python SDK's server a run never reaches.

It runs on the agent's own Python. Arguments go to the kit, so `explore` measures an exploration.
"""

import ast
import sys
from pathlib import Path

import forked_agent
import kit
from processes import WORK, attempt

# What the generated agent is built from. The rest is for databases, 0.3 and other frameworks.
FOLDERS = ("agent_execution", "events", "request_handlers", "routes", "tasks")


def statements(path: Path) -> dict[str, set[int]]:
    """The first lines of each function's statements, without its docstring."""
    functions = {}
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            body = node.body[bool(ast.get_docstring(node)) :]
            inner = [each for top in body for each in ast.walk(top)]
            lines = {each.lineno for each in inner if isinstance(each, ast.stmt)}
            functions[f"{node.name}:{node.lineno}"] = lines
    return functions


def main(arguments: list[str]) -> None:
    trace, reports = WORK / "reach.lines", WORK / "reports/reach"
    with forked_agent.agent({}, trace) as url:
        attempt([kit.BINARY, *arguments, "--sut-host", url, "--report-dir", reports])
    reached = set(trace.read_text().splitlines())
    total, missed = 0, 0
    for folder in FOLDERS:
        for path in sorted((forked_agent.PACKAGE / "server" / folder).glob("*.py")):
            for name, lines in statements(path).items():
                never = sorted(n for n in lines if f"{path}:{n}" not in reached)
                # A function that is never entered belongs to a part that is not in use.
                if len(never) < len(lines):
                    total, missed = total + len(lines), missed + len(never)
                    if never:
                        print(f"{folder}/{path.name} {name}: {never}")
    print(f"{total - missed} of {total} statements of the functions in use are reached")


if __name__ == "__main__":
    main(sys.argv[1:])
