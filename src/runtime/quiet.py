"""Imports a student's modules for their functions, without running the program that they may hold.

A statement at the top of a module is left out if it reads input, or if it only runs the student's
own code and sets up nothing that is used later. What is left prints nothing, may fail, and
cannot take a function's name for a value. A test that runs a script by importing it gets all of it.
"""

import ast
import builtins
import contextlib
import functools
import json
import os
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

with open(os.path.join(os.path.dirname(__file__), "settings.json"), encoding="utf-8") as file:
    SETTINGS: dict[str, Any] = json.load(file)

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
READERS = {"input", "stdin"}
# Keep in step with lang/cells.rs.
NOTEBOOK = b"# %% cell "
load_whole = SourceFileLoader.exec_module
console = (builtins.input, builtins.print)
loading: list[ModuleType] = []


def root() -> str:
    return os.path.dirname(os.path.abspath(sys.argv[0]))


def is_students(path: str) -> bool:
    return any(os.path.abspath(path) == os.path.join(root(), name) for name in SETTINGS["modules"])


def names_in(node: ast.AST, context: type = ast.expr_context) -> set[str]:
    return {it.id for it in ast.walk(node) if isinstance(it, ast.Name) and isinstance(it.ctx, context)}


def globals_of(definition: ast.AST) -> set[str]:
    """The names that a function or a class takes from its module."""
    nodes = list(ast.walk(definition))
    declared = {name for it in nodes if isinstance(it, ast.Global) for name in it.names}
    local = names_in(definition, ast.Store) | {it.arg for it in nodes if isinstance(it, ast.arg)}
    return (names_in(definition) - local) | declared


def changed_by(node: ast.AST) -> set[str]:
    """The names that are set, or whose values may be changed in place."""
    nodes = list(ast.walk(node))
    owners = [it.value for it in nodes if isinstance(it, (ast.Attribute, ast.Subscript))]
    declared = {name for it in nodes if isinstance(it, ast.Global) for name in it.names}
    return names_in(node, ast.Store) | declared | {it.id for it in owners if isinstance(it, ast.Name)}


def statements_to_run(module: ast.Module) -> list[ast.stmt]:
    own = {it.name: it for it in module.body if isinstance(it, DEFINITIONS)}
    rest = [it for it in module.body if not isinstance(it, DEFINITIONS + IMPORTS)]
    variables = {name for it in rest for name in names_in(it, ast.Store)}
    variables |= {name for it in ast.walk(module) if isinstance(it, ast.Global) for name in it.names}

    def reached(statement: ast.AST) -> list[ast.AST]:
        found, seen = [statement], set[str]()
        for node in found:
            new = (names_in(node) & own.keys()) - seen
            seen |= new
            found += [own[name] for name in sorted(new)]
        return found

    def reads_input(node: ast.AST) -> bool:
        return any(getattr(it, "id", getattr(it, "attr", "")) in READERS for it in ast.walk(node))

    needed = variables & set(SETTINGS["wanted"]).union(*map(globals_of, own.values()))
    left_out = []
    for statement in reversed(rest):
        code = reached(statement)
        changed = changed_by(statement).union(*(changed_by(it) & globals_of(it) for it in code[1:]))
        only_runs = len(code) > 1 or any(isinstance(it, ast.While) for it in ast.walk(statement))
        defines = any(isinstance(it, DEFINITIONS + IMPORTS) for it in ast.walk(statement))
        if any(map(reads_input, code)) or (only_runs and not defines and not changed & needed):
            left_out.append(statement)
        elif changed & needed:
            needed |= names_in(statement) & variables
    return [statement for statement in module.body if statement not in left_out]


@contextlib.contextmanager
def silence() -> Iterator[None]:
    streams = sys.stdin, sys.stdout
    with open(os.devnull, "r+", encoding="utf-8") as nothing, open(os.devnull, encoding="utf-8") as empty:
        # exit() closes sys.stdin, which the teacher's code may need.
        sys.stdin, sys.stdout = empty, nothing
        try:
            yield
        finally:
            sys.stdin, sys.stdout = streams


@contextlib.contextmanager
def trial(names: dict[str, Any], functions: tuple[str, ...]) -> Iterator[None]:
    """Runs a statement that may fail, and gives back those of the `functions` that it replaces by a value."""
    before = {name: names.get(name, getattr(builtins, name, None)) for name in functions}
    with contextlib.suppress(BaseException):
        yield
    names.update({name: it for name, it in before.items() if callable(it) and not callable(names.get(name, it))})


@functools.cache
def compiled(path: str, source: bytes) -> CodeType:
    tree = ast.parse(source, path)
    body, functions = statements_to_run(tree), set[str]()
    for index, statement in enumerate(body):
        is_docstring = index == 0 and ast.get_docstring(tree) is not None
        # In a notebook, a cell that cannot import something stops no other.
        may_fail = source.startswith(NOTEBOOK) and getattr(statement, "module", "") != "__future__"
        if isinstance(statement, DEFINITIONS):
            calls = [it.func for it in ast.walk(statement) if isinstance(it, ast.Call)]
            functions |= {statement.name, *(it.id for it in calls if isinstance(it, ast.Name))}
        elif not is_docstring and (may_fail or not isinstance(statement, IMPORTS)):
            taken = tuple(sorted(functions & names_in(statement, ast.Store)))
            guard: Any = ast.parse(f"with __import__({__name__!r}).trial((lambda: 0).__globals__, {taken}): pass").body[0]
            for node in ast.walk(guard):
                ast.copy_location(node, statement)
            guard.body, body[index] = [statement], guard
    return compile(ast.Module(body, []), path, "exec")


def is_run_as_script(module: ModuleType) -> bool:
    """A test stands by to type or to read, and either takes no name from the module or loads it again."""
    is_watched = (builtins.input, builtins.print, sys.stdin, sys.stdout) != (*console, sys.__stdin__, sys.__stdout__)
    is_reloaded = "__builtins__" in vars(module)
    return is_watched and not loading and (is_reloaded or module.__name__ not in SETTINGS["libraries"])


def load(loader: SourceFileLoader, module: ModuleType) -> None:
    if not is_students(loader.path) or is_run_as_script(module):
        return load_whole(loader, module)
    code = compiled(loader.path, loader.get_data(loader.path))
    loading.append(module)
    try:
        with silence():
            exec(code, vars(module))  # noqa: S102
    finally:
        loading.pop()
    return None


def stop() -> None:
    setattr(SourceFileLoader, "exec_module", load_whole)  # noqa: B010


def forget_namesakes() -> None:
    """A student's queue.py is meant, although the library's has been loaded."""
    for name in SETTINGS["modules"]:
        sys.modules.pop(name.removesuffix(".py"), None)


setattr(SourceFileLoader, "exec_module", load)  # noqa: B010
# Once for all the forks of this process. Whatever goes wrong here does again when the module is loaded.
MAIN = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), SETTINGS["modules"][0])
with contextlib.suppress(Exception), open(MAIN, "rb") as main:
    compiled(MAIN, main.read())
