"""The exercises of the course: each check must tell a right answer from none and a wrong one."""

import contextlib
import json
import re

import pytest
from conftest import ROOT

COURSE = sorted((ROOT / "examples").glob("[1-9]-*.ipynb"))


def test_the_course_has_five_linked_notebooks_without_outputs():
    assert len(COURSE) == 5
    texts = [path.read_text(encoding="utf-8") for path in COURSE]
    assert all(f"({path.name})" in text for text, path in zip(texts, COURSE[1:], strict=False))
    assert not any(cell.get("outputs") for text in texts for cell in json.loads(text)["cells"])


@pytest.mark.parametrize("path", COURSE, ids=lambda path: path.stem)
def test_only_the_solutions_pass_the_checks(path, capsys, monkeypatch):
    monkeypatch.syspath_prepend(path.parent)
    names, solved = {}, 0

    def verdict(answer, check):
        capsys.readouterr()
        exec(f"{answer}\n{check}", names)
        return capsys.readouterr().out.splitlines()[-1]

    for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
        source, tags = "".join(cell["source"]), cell["metadata"].get("tags", [])
        if "exercise" in tags:
            exercise = source
        elif "check" in tags:
            check = source
            assert verdict(exercise, check).endswith("not started")
            with contextlib.suppress(ValueError):  # A bot's illegal move is a failure too.
                wrong = exercise.replace("raise NotImplementedError", "return 0")
                assert not verdict(wrong, check).endswith("passed")
        elif "solution" in tags:
            (solution,) = re.findall(r"```python\n(.*)```", source, re.DOTALL)
            assert verdict(solution, check).endswith("passed")
            solved += 1
        elif cell["cell_type"] == "code":
            exec(source, names)
    assert solved >= 2
