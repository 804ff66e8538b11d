"""Runs one of a teacher's tests, or lists them all. Keep in step with oracle/tests.rs.

The outcome is written after a token that only this run was told, so an early exit passes nothing.
"""

import ast
import importlib
import json
import os
import sys
import traceback
import unittest
from collections.abc import Iterator
from typing import Any, NoReturn

import quiet
from guard import Guard

# Loaded here, once for all the forks of this process.
pytest: Any = importlib.import_module("pytest") if quiet.SETTINGS["uses_pytest"] else None
PYTEST_OPTIONS = ["-qq", "-s", "--tb=short", "--no-header", "-overbosity_assertions=2", "-c", os.devnull]
UNWANTED_PLUGINS = ["cacheprovider", "faulthandler", "junitxml", "pastebin", "doctest", "stepwise"]


class Undefined(BaseException):
    """No test that expects an ordinary exception takes this for one."""


def stand_in_for_missing(test_file: str) -> None:
    """A function that is not there fails the tests that call it, and not the import that all share."""
    with open(os.path.join(quiet.root(), test_file), "rb") as file:
        imports = [it for it in ast.parse(file.read()).body if isinstance(it, ast.ImportFrom)]
    for statement in imports:
        if statement.module and f"{statement.module}.py" in quiet.SETTINGS["modules"]:
            module = importlib.import_module(statement.module)
            for name in (it.name for it in statement.names if it.name != "*"):

                def missing(*_: object, missing_name: str = name, **__: object) -> NoReturn:
                    raise Undefined(f"{missing_name} is not defined")

                vars(module).setdefault(name, missing)


def marking_of(test: object) -> str:
    """What gradescope-utils' decorators have left on a test."""
    weight = getattr(test, "__weight__", 0 if hasattr(test, "__leaderboard_column__") else None)
    is_hidden = getattr(test, "__visibility__", "visible") != "visible" or hasattr(test, "__hide_errors__")
    return json.dumps({"weight": None if weight is None else round(weight, 2), "hidden": is_hidden})


def scored(test: object, outcome: str) -> str:
    """A test that sets its own score keeps it, whatever it raises afterwards."""
    score, weight = getattr(test, "__score__", None), getattr(test, "__weight__", None)
    if score is None or not weight or (outcome == "passed" and score >= weight):
        return outcome
    reason = outcome.removeprefix("failed ") if outcome.startswith("failed") else ""
    return f"scored {max(score, 0) / weight} {reason or f'the test gives {score:g} of its {weight:g} points'}"


def point_to_hand_in() -> None:
    """gradescope-utils looks for the student's files in a folder of Gradescope's machines."""
    if "check_submitted_files" in quiet.SETTINGS["wanted"]:
        importlib.import_module("gradescope_utils.autograder_utils.files").check_submitted_files.__defaults__ = (quiet.root(),)


def leaves(suite: Any) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from leaves(test) if isinstance(test, unittest.TestSuite) else [test]


def with_line(reason: str, trace: Any, values: str = "") -> str:
    """Adds the last line of the teacher's tests that ran, and the values of its subTest."""
    tests = [os.path.join(quiet.root(), name) for name in quiet.SETTINGS["tests"]]
    lines = [it.line for it in traceback.extract_tb(trace) if os.path.abspath(it.filename) in tests]
    first = reason.partition("\n")[0]
    return f"{first} ⇐ {lines[-1] if lines else ''}{values and ' with ' + values}"


class Result(unittest.TestResult):
    reason = ""

    def note(self, error: Any, values: str = "") -> None:
        self.reason = self.reason or with_line(f"{error[0].__name__}: {error[1]}", error[2], values)

    def addError(self, test: Any, err: Any) -> None:
        super().addError(test, err)
        self.note(err)

    def addFailure(self, test: Any, err: Any) -> None:
        super().addFailure(test, err)
        self.note(err)

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        super().addSubTest(test, subtest, err)
        if err:
            self.note(err, ", ".join(f"{name}={value!r}" for name, value in subtest.params.items()))


def method_of(test: unittest.TestCase) -> object:
    return getattr(test, test._testMethodName, None)


def by_unittest(test_file: str, wanted: str) -> list[str]:
    module = importlib.import_module(test_file.removesuffix(".py"))
    found = leaves(unittest.defaultTestLoader.loadTestsFromModule(module))
    tests = {test.id().removeprefix(module.__name__ + "."): test for test in found}
    if not wanted:
        return [f"found {name}\t{marking_of(method_of(test))}" for name, test in tests.items()]
    result = Result()
    GUARD.watch_comparisons()
    unittest.TestSuite([tests[wanted]]).run(result)
    GUARD.check_framework(tests[wanted])
    for _, trace in result.errors + result.failures:
        print(trace)
    if result.skipped:
        return ["skipped"]
    has_passed = result.wasSuccessful() and result.testsRun == 1
    return [scored(method_of(tests[wanted]), "passed" if has_passed else f"failed {result.reason}")]


class Plugin:
    def __init__(self, wanted: str) -> None:
        self.wanted = wanted
        self.found: list[str] = []
        self.outcomes: list[str] = []
        self.test: object = None
        self.trace: Any = None

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        names = [item.nodeid.partition("::")[2].replace("::", ".") for item in items]
        self.found = [f"found {name}\t{marking_of(item.obj)}" for item, name in zip(items, names)]
        items[:] = [item for item, name in zip(items, names) if name == self.wanted]
        self.test = items[0].obj if items else None

    def pytest_runtest_call(self) -> None:
        GUARD.watch_comparisons()

    def pytest_runtest_makereport(self, call: Any) -> None:
        self.trace = call.excinfo.tb if call.excinfo else None

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.outcomes.append("failed " + report.longreprtext.splitlines()[-1].removeprefix("E "))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            self.outcomes.append(f"failed {with_line(crash.message if crash else report.longreprtext, self.trace)}")
        elif report.skipped:
            self.outcomes.append("skipped")
        elif report.when == "call":
            self.outcomes.append("passed")


def by_pytest(test_file: str, wanted: str) -> list[str]:
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    plugin, root = Plugin(wanted), quiet.root()
    options = [*PYTEST_OPTIONS, f"--rootdir={root}", f"--confcutdir={root}"]
    options += [f"-pno:{name}" for name in UNWANTED_PLUGINS]
    pytest.main([*options, os.path.join(root, test_file)], plugins=[plugin])
    # A failure in any phase comes before a pass.
    outcomes = sorted(plugin.outcomes, key=lambda outcome: outcome == "passed")[:1]
    GUARD.check_framework(getattr(plugin.test, "__self__", None))
    return [scored(plugin.test, outcome) for outcome in outcomes] if wanted or outcomes else plugin.found


def main() -> None:
    with open(".retake-case", encoding="utf-8") as file:
        token, test_file, wanted = file.read().split("\n", 2)
    os.remove(".retake-case")
    output = os.dup(1)
    quiet.forget_namesakes()
    # A program that a test starts needs none of this.
    os.environ.pop("PYTHONPATH", None)
    try:
        point_to_hand_in()
        stand_in_for_missing(test_file)
        lines = (by_pytest if pytest else by_unittest)(test_file, wanted)
    except Exception as error:  # noqa: BLE001
        lines = [f"failed {type(error).__name__}: {error}"]
    if GUARD.complaint and wanted:
        lines = [f"failed {GUARD.complaint}"]
    sys.stdout.flush()
    for line in lines:
        first = line.partition("\n")[0]
        os.write(output, f"\n{token} {first}\n".encode(errors="replace"))


# Last, so that it knows all of this file, and the frameworks.
GUARD = Guard()
