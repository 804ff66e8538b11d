"""Stands in for a student's module that a teacher's driver imports.

The module's own top-level code runs, since it may set up what the functions need. But it reads no
input and shows no output, and a statement that fails for lack of input is passed over.
"""


def _retake_import() -> None:
    import ast
    import os
    import sys

    path = os.path.join(os.path.dirname(__file__), ".own", os.path.basename(__file__))
    with open(path, "rb") as source:
        module = ast.parse(source.read(), path)
    definitions = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
    for index, statement in enumerate(module.body):
        is_docstring = index == 0 and ast.get_docstring(module) is not None
        if not is_docstring and not isinstance(statement, definitions):
            ignore = ast.ExceptHandler(type=None, name=None, body=[ast.Pass()])
            guarded = ast.Try([statement], [ignore], [], [])
            module.body[index] = ast.copy_location(guarded, statement)
    code = compile(ast.fix_missing_locations(module), path, "exec")

    sys.stdout.flush()
    saved = [os.dup(0), os.dup(1)]
    nothing = os.open(os.devnull, os.O_RDWR)
    # exit() closes sys.stdin, which the driver still needs.
    builtins = sys.modules["builtins"]
    exits = {name: getattr(builtins, name, sys.exit) for name in ("exit", "quit")}
    try:
        vars(builtins).update(exit=sys.exit, quit=sys.exit)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)
        exec(code, globals())  # noqa: S102
    finally:
        sys.stdout.flush()
        vars(builtins).update(exits)
        for stream, original in enumerate(saved):
            os.dup2(original, stream)
            os.close(original)
        os.close(nothing)


_retake_import()
