"""Downloads and notebooks, made as the systems that teachers use make them."""

import io
import json
import textwrap
import zipfile

from linkstone._classroom.download import open_class
from linkstone._submissions.submission import read_submission


def plays(column):
    return f"def bot(state):\n    return state.legal_moves()[{column}]\n"


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def notebook(*sources):
    cells = [
        {
            "cell_type": "code",
            "execution_count": None,
            "metadata": {},
            "outputs": [],
            "source": textwrap.dedent(source).strip("\n").splitlines(keepends=True),
        }
        for source in sources
    ]
    cells.insert(0, {"cell_type": "markdown", "metadata": {}, "source": ["def bot(:"]})
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def contents(path, layout=None, **options):
    """Each student's files as text, or why they cannot run, by the student's name."""
    whole = options.get("whole", False)
    with open_class(path, layout, **options) as found:
        return {
            student.name: student.problem
            or {
                name: data.decode(errors="replace")
                for name, data in read_submission(student.path, whole=whole).files.items()
            }
            for student in found.students
        }
