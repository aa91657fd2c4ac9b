"""The same text gets the same results in any process, in any order, and on any thread."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import derive
from tests.labelled import LABEL, documents

STRIDE = 110  # one labelled document in this many
TEXTS = [
    LABEL.sub("", text)
    for path in sorted((Path(__file__).parent / "cases").glob("*.cases"))
    for text in documents(path).values()
][::STRIDE]


def test_the_hash_seed_and_the_order_of_files_change_nothing(tmp_path):
    paths = [tmp_path / f"{number:03}.md" for number in range(len(TEXTS))]
    for path, text in zip(paths, TEXTS, strict=True):
        path.write_text(text, "utf-8")

    def results(seed, files):
        command = [sys.executable, "-m", "derive", "check", "--format", "json", "--jobs", "1", *files]
        run = subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True)
        return sorted(json.loads(run.stdout)["results"], key=lambda result: result["path"])

    first = results("1", paths)
    assert {"proved", "refuted"} <= {result["verdict"] for result in first}
    assert results("2", paths[::-1]) == first


def test_threads_change_nothing():
    def results(text):
        return derive.check_text(text).results

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(results, TEXTS))
    finally:
        sys.setswitchinterval(interval)
    assert together == list(map(results, TEXTS))
