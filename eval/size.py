"""The size of the installed source, in syntax nodes, and its tangled functions: `python -m eval.size`.

Nodes are statements and expressions, so neither comments nor dense writing change the figure.
"""

import argparse
import ast
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
INSTALLED = ("app", "chunking", "indexing", "loader")
MAX_BRANCHES = 15  # a function with more is tangled

Function = ast.FunctionDef | ast.AsyncFunctionDef


def count_nodes(tree: ast.AST) -> int:
    return sum(isinstance(node, ast.stmt | ast.expr) for node in ast.walk(tree))


def count_branches(function: Function) -> int:
    """Each `if`, loop, `except`, `case`, `and`, `or`, and each `for` and `if` of a comprehension."""
    branches = 0
    for node in ast.walk(function):
        if isinstance(node, ast.BoolOp):
            branches += len(node.values) - 1
        elif isinstance(node, ast.comprehension):
            branches += 1 + len(node.ifs)
        elif isinstance(
            node, ast.If | ast.IfExp | ast.For | ast.AsyncFor | ast.While | ast.ExceptHandler | ast.match_case
        ):
            branches += 1
    return branches


def tangled_functions(tree: ast.AST) -> Iterator[Function]:
    for node in ast.walk(tree):
        if isinstance(node, Function) and count_branches(node) > MAX_BRANCHES:
            yield node


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", default=INSTALLED, help="default: all that is installed")
    parser.add_argument("-v", "--verbose", action="store_true", help="list folders and tangled functions")
    arguments = parser.parse_args()

    nodes: Counter[Path] = Counter()
    tangled = []
    for folder in arguments.folders:
        for path in sorted((ROOT / folder).rglob("*.py")):
            tree = ast.parse(path.read_bytes())
            name = path.relative_to(ROOT)
            nodes[name.parent] += count_nodes(tree)
            tangled += [
                f"{count_branches(function):7} {name}:{function.lineno} {function.name}"
                for function in tangled_functions(tree)
            ]
    if arguments.verbose:
        print(
            *(f"{count:7} {folder}/" for folder, count in sorted(nodes.items())), "", *tangled, "", sep="\n"
        )
    print(f"{nodes.total():,} statement and expression nodes")
    print(f"{len(tangled)} functions with over {MAX_BRANCHES} branches")


if __name__ == "__main__":
    main()
