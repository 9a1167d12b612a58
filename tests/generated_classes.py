"""Whole classes in every layout, each with its system's roster. The benchmark uses them too."""

import csv
import io
from typing import NamedTuple

LAYOUTS = ["canvas", "moodle", "blackboard", "brightspace", "gradescope", "github", "plain"]


class Pupil(NamedTuple):
    number: int
    first: str
    last: str
    files: dict

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def login(self):
        return f"{self.first}{self.last}".lower()

    def id(self, layout):
        return self.login if layout in ("blackboard", "github", "plain") else str(self.number)


def paths(layout, pupil):
    """One pupil's files, by their paths in the download."""
    number, name, login, files = pupil.number, pupil.name, pupil.login, pupil.files
    if layout == "plain" and len(files) == 1:
        [(file, content)] = files.items()
        return {login + file[file.index(".") :]: content}
    prefix = {
        "canvas": f"{pupil.last}{pupil.first}_{number}_{number}00_".lower(),
        "moodle": f"{name}_{number}_assignsubmission_file/",
        "blackboard": f"Bots_{login}_attempt_2026-10-01-10-00-00_",
        "brightspace": f"{number}-88123 - {name} - Oct 1, 2026 926 PM/",
        "gradescope": f"submission_{number}/",
        "github": f"bots-{login}/",
        "plain": f"{login}/",
    }[layout]
    return {prefix + file: content for file, content in files.items()}


def download(layout, pupils):
    files = {path: content for pupil in pupils for path, content in paths(layout, pupil).items()}
    if layout == "gradescope":
        person = "submission_{0}:\n  :submitters:\n  - :name: {1}\n    :sid: '{0}'\n"
        files["submission_metadata.yml"] = "".join(person.format(p.number, p.name) for p in pupils)
    return files


def roster(layout, pupils):
    """Its column for the marks is the last but one, is empty, and is out of 20."""
    if layout == "canvas":
        rows = [["Student", "ID", "Bots (7)", "Section"], ["Points Possible", "", "20", ""]]
        rows += [[f"{p.last}, {p.first}", p.number, "", "A"] for p in pupils]
    elif layout == "moodle":
        rows = [["Identifier", "Full name", "Grade", "Maximum grade"]]
        rows += [[f"Participant {p.number}", p.name, "", "20.00"] for p in pupils]
    elif layout == "blackboard":
        rows = [
            ["Last Name", "First Name", "Username", "B [Total Pts: 20 Score] |7", "Last Access"]
        ]
        rows += [[p.last, p.first, p.login, "", ""] for p in pupils]
    elif layout == "brightspace":
        column = "Bots Points Grade <Numeric MaxPoints:20>"
        rows = [["Username", "Last Name", "First Name", column, "End-of-Line Indicator"]]
        rows += [[f"#{p.login}", p.last, p.first, "", "#"] for p in pupils]
    else:
        rows = [["Name", "ID", "Username", "Mark", "Max points"]]
        rows += [[p.name, p.number, p.login, "", "20"] for p in pupils]
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()
