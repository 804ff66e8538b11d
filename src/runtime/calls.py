"""Runs one .calls file against a student's module. Keep in step with oracle/transcript.rs."""

import ast
import importlib.util
import os
import runpy
import sys
import traceback
from typing import Any

import quiet
from values import CONTAINERS, shown

# Raised by a line itself, these say that it does not fit the module.
MISFITS = (NameError, SyntaxError, AttributeError, TypeError, ImportError)


def say(text: str) -> None:
    print(text, file=sys.__stdout__, flush=True)


def report(error: BaseException) -> None:
    frames = [it for it in traceback.extract_tb(error.__traceback__) if quiet.is_students(it.filename)]
    reason = " ".join(str(error).split())[:200]
    if not frames and isinstance(error, MISFITS):
        say(f"⇒ fails {reason}")
        return
    kinds = [it.__name__ for it in type(error).__mro__ if it not in (object, BaseException)]
    say("⇒ raises " + " < ".join(kinds))
    place = f"{os.path.basename(frames[-1].filename)}:{frames[-1].lineno}" if frames else ""
    print(f"{kinds[0]} at {place}: {reason}", file=sys.stderr)


def run(line: str, names: dict[str, Any]) -> None:
    tree = ast.parse(line)
    watched = {name: names[name] for name in sorted(quiet.names_in(tree, ast.Load)) if name in names}
    last = tree.body[-1] if tree.body else None
    if not any(isinstance(it, ast.Call) for it in ast.walk(tree)):
        watched = {}
    elif len(tree.body) == 1 and isinstance(last, ast.Expr) and isinstance(last.value, ast.Call):
        # A list that is written out in the call has no name, but may be changed all the same.
        for index, argument in enumerate(last.value.args):
            if isinstance(argument, (ast.List, ast.Dict, ast.Set)):
                name = f"#{index + 1}"
                names[name] = watched[name] = eval(compile(ast.Expression(argument), "<call>", "eval"), names)
                last.value.args[index] = ast.copy_location(ast.Name(name, ast.Load()), argument)
    before = {name: shown(value) for name, value in watched.items() if isinstance(value, CONTAINERS)}
    try:
        if isinstance(last, ast.Expr):
            exec(compile(ast.Module(tree.body[:-1], []), "<call>", "exec"), names)  # noqa: S102
            say("⇒ returns " + shown(eval(compile(ast.Expression(last.value), "<call>", "eval"), names), opens_objects=True))
        else:
            exec(compile(tree, "<call>", "exec"), names)  # noqa: S102
    except BaseException as error:  # noqa: BLE001
        report(error)
    for name, was in before.items():
        if shown(watched[name]) != was:
            say(f"⇒ leaves {name} = {shown(watched[name])}")


def students_names() -> dict[str, Any]:
    quiet.forget_namesakes()
    main, *others = quiet.SETTINGS["modules"]
    name = os.path.basename(main).removesuffix(".py")
    spec = importlib.util.spec_from_file_location(name, os.path.join(quiet.root(), main))
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    names = {name: module}
    for other in others:
        if (other := other.removesuffix(".py")) in quiet.SETTINGS["wanted"]:
            names[other] = importlib.import_module(other)
    return names | vars(module)


def main() -> None:
    if not os.path.exists(".retake-case"):
        quiet.stop()
        runpy.run_path(os.path.join(quiet.root(), quiet.SETTINGS["modules"][0]), run_name="__main__")
        return
    with open(".retake-case", encoding="utf-8") as file:
        script = quiet.SETTINGS["scripts"][file.read()]
    names = students_names()
    for line in map(str.strip, script.split("\n")):
        if line and not line.startswith(("#", "<")):
            say(f"» {line}")
            try:
                run(line, names)
            except Exception as error:  # noqa: BLE001
                report(error)
