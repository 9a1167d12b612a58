"""Downloads and notebooks, made as the systems that teachers use make them."""

import io
import json
import tarfile
import textwrap
import zipfile
from contextlib import closing

from linkstone._classroom.download import read_class
from linkstone._submissions.cells import stored_cells
from linkstone._submissions.files import FileStore
from linkstone._submissions.submission import read_submission

STORE = FileStore()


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


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content := content.encode())
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def read(path, **options):
    return read_submission(path, STORE, **options)


def students(path, layout=None, **options):
    return {each.name: each for each in read_class(path, STORE, layout, **options).students}


def contents(path, layout=None, **options):
    """Each student's files as text, or why they cannot run, by the student's name."""
    with closing(FileStore()) as store:
        return {
            student.name: student.submission.problem or texts(student.submission)
            for student in read_class(path, store, layout, **options).students
        }


def texts(submission):
    """A notebook is its code."""
    files = {n: path.read_bytes().decode(errors="replace") for n, path in submission.files.items()}
    return files | {n: "\n".join(stored_cells(p)) + "\n" for n, p in submission.notebooks.items()}
