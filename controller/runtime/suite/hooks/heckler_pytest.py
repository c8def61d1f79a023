"""A pytest plugin that lists the tests, or keeps only those that Heckler wants, and reports what ran."""

import json
import os

import pytest

# Taken out, so that a pytest which a test starts is left alone.
ORDERS = json.loads(os.environ.pop("HECKLER_SUITE", "null"))
WANTED = ORDERS and ORDERS["wanted"]


def file_of(node_id):
    return node_id.split("::")[0]


def report(node_id, ran):
    file, _, name = node_id.partition("::")
    line = {"id": node_id, "file": file, "titles": [name or file], "ran": ran}
    with open(ORDERS["report"], "a", encoding="utf-8") as lines:
        lines.write(json.dumps(line) + "\n")


def is_wanted(item):
    if WANTED["ids"] is None:
        return file_of(item.nodeid) == WANTED["file"]
    return item.nodeid in WANTED["ids"]


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config):
    if ORDERS:
        config.option.collectonly = WANTED is None
        # pytest-xdist would start workers, which collect everything again.
        if getattr(config.option, "numprocesses", None):
            config.option.numprocesses = 0
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    """One test would never reach a threshold of coverage. pytest-cov reads its options this early."""
    if ORDERS:
        early_config.known_args_namespace.cov_source = []
    yield


def pytest_ignore_collect(collection_path):
    """Saves importing the other test files."""
    if WANTED and collection_path.suffix == ".py" and collection_path.name != "__init__.py":
        return collection_path.name != os.path.basename(WANTED["file"]) or None
    return None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    if WANTED:
        items[:] = filter(is_wanted, items)


def pytest_collection_finish(session):
    if ORDERS and not WANTED:
        for item in session.items:
            if not item.get_closest_marker("skip"):
                report(item.nodeid, False)


def pytest_runtest_makereport(item, call):
    if WANTED and call.when != "teardown":
        skipped = call.excinfo is not None and call.excinfo.errisinstance(pytest.skip.Exception)
        report(item.nodeid, not skipped)
