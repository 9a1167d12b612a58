"""The gradebook comes back with one column filled, and no mark in the wrong row."""

import csv
import io
import random
from pathlib import Path

import pytest
from linkstone._classroom.download import Student
from linkstone._classroom.matching import Author
from linkstone._classroom.roster import Roster
from linkstone._classroom.sheet import join_rows, split_rows

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Bots (5501),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Archer, Ada",101,103,ada,A,{},50.00
"Kim, Kim",106,0042,kim1,A,{},
"Kim, Kim",107,0043,kim2,A,,
"Zöller, Zoë",103,101,zoe,B,EX,
"""
MOODLE = """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum grade","Last modified (grade)"
"Participant 101","Ada Archer",ada@example.edu,"Submitted, ""late""
by a day",{},"100,00",-
"Participant 106","Kim Kim",kim@example.edu,Submitted,{},"100,00",-
"Participant 9","Zoë Zöller",zoe@example.edu,"No submission",,"100,00",-"""


def student(name, id=None, *more):
    id = id or name
    return Student(name, id, Path(), authors=(Author(name, (id, *more)),))


CLASS = [student("archerada", "101"), student("kimkim", "106")]
SCORES = {"101": 87.5, "106": 100}


@pytest.fixture
def roster(tmp_path):
    def read(content, students=CLASS, column=None):
        path = tmp_path / "roster.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Roster(path, students, column)

    return read


def test_canvas(roster, tmp_path):
    left = student("zöllerzoë", "555")  # Not the Zoë of the roster, who has another id.
    found = roster(CANVAS.format("", "3.00"), [*CLASS, left])
    assert (found.column, found.points) == ("Bots (5501)", 10)
    assert (found.absent, found.unmatched) == (["Kim, Kim", "Zöller, Zoë"], [left])
    assert found.names == {"101": "Archer, Ada", "106": "Kim, Kim"}
    assert found.filled({**SCORES, "555": 1}).decode() == CANVAS.format("87.5", "100")
    found.write(tmp_path / "upload.csv", SCORES, out_of=100)
    assert (tmp_path / "upload.csv").read_bytes().decode() == CANVAS.format("8.75", "10")


@pytest.mark.parametrize("headings", [{}, {"Identifier": "Kennung", "Grade,": "Note,"}])
def test_moodle(roster, headings):
    text = MOODLE
    for english, other in headings.items():
        text = text.replace(english, other).replace("Participant ", "Teilnehmer/in")
    found = roster(text.format("", ""), column="note" if headings else None)
    assert (found.points, found.absent) == (100, ["Zoë Zöller"])
    assert found.filled(SCORES).decode() == text.format('"87,5"', "100")


@pytest.mark.parametrize(
    ("save", "mark"),
    [
        (lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), "87.5"),
        (lambda text: text.replace("\n", "\r").encode("cp1252"), "87.5"),
        (lambda text: text.replace(",", ";").replace(".00", ",00").encode(), "87,5"),
        (lambda text: ("sep=;\n" + text.replace(",", ";")).encode(), "87.5"),
        (lambda text: ("Name,Term 2\n\n" + text + ",,,\n\n").replace(",", "\t").encode(), "87.5"),
    ],
    ids=["Excel", "Latin", "decimal comma", "semicolons", "tabs and a title"],
)
def test_all_else_stays_as_it_was_saved(roster, save, mark):
    expected = save(CANVAS.format("MARK", "100")).replace(b"MARK", mark.encode())
    assert roster(save(CANVAS.format("", ""))).filled(SCORES) == expected


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("name,mark\nAda Archer,\n", "name,mark\nAda Archer,7\n"),
        ("Surname;First name;Week 3\nARCHER;Adá", "Surname;First name;Week 3\nARCHER;Adá;7"),
        ("id\n0101\n5\n", "id,score\n0101,7\n5,\n"),
        ('"Email","Score"\n"ADA@example.edu",""', '"Email","Score"\n"ADA@example.edu","7"'),
        ("id,name,mark\n1,Ada Archer,\n", "id,name,mark\n1,Ada Archer,7\n"),
        (
            "identifier,github_username,github_id,name\ns1,Ada,55,\n",
            "identifier,github_username,github_id,name,score\ns1,Ada,55,,7\n",
        ),
        ("mark,id\n,101.0\n", "mark,id\n7,101.0\n"),
        ("Grade,Identifier\n,Participant 101\n", "Grade,Identifier\n7,Participant 101\n"),
        ("id,mark\n101,\n101,\n", "id,mark\n101,7\n101,7\n"),
    ],
)
def test_plain_lists(roster, text, filled):
    found = roster(text, [student("archerada", "101", "ada")])
    assert found.filled({"101": 7}).decode() == filled


def test_a_team_s_mark_goes_to_each_member(roster):
    text = "Identifier,Full name,Group,Grade\nParticipant 7,A,Red,{0}\nParticipant 8,B,Red,{0}\n"
    text += "Participant 5,C,Blue,\n"
    assert (
        roster(text.format(""), [student("Red", "5")]).filled({"5": 9}) == text.format(9).encode()
    )
    pair = Student("A & B", "7+8", Path(), authors=(Author("A", ("7",)), Author("B", ("8",))))
    assert roster(text.format(""), [pair]).filled({"7+8": 9}) == text.format(9).encode()


@pytest.mark.parametrize(
    ("rows", "students"),
    [
        (",Kim Kim,\n,Kim Kim,", [student("kimkim", "106")]),
        (",Kim Kim,", [student("kimkim", "106"), student("kimkim", "107")]),
        ("106,Lee Lee,\n7,Kim Kim,", [student("kimkim", "106")]),
    ],
    ids=["two rows", "two students", "the id and the name disagree"],
)
def test_in_doubt_no_row_is_filled(roster, rows, students):
    found = roster(f"id,name,mark\n,Ada,\n{rows}", [student("ada"), *students])
    assert found.unmatched == students


@pytest.mark.parametrize("column", ["Bots (5501)", " bots", "BOTS (5501)"])
def test_the_column_is_named_where_there_are_several(roster, column):
    text = CANVAS.format("", "").replace("Section", "Quiz (77)")
    assert roster(text, column=column).column == "Bots (5501)"
    for wrong in (None, "Bot", "ID", "Current Score"):
        with pytest.raises(
            ValueError, match=r"--column and one of 'Quiz \(77\)', 'Bots \(5501\)'$"
        ):
            roster(text, column=wrong)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column of students"),
        ("a,b\n1,2\n", "no column of students"),
        ("id,mark\n", "it has none"),
        ("id,mark\n5,\n", r"no row of .* \(such as '5'\) .* 'archerada'"),
        (CANVAS.encode("utf-16"), "save it as CSV UTF-8"),
        ("name,mark\nAdá Archer,\nKim Kim,".encode("cp1252"), "save it as CSV UTF-8"),
        (CANVAS.replace("10.00", "ten"), "'ten': write a number"),
        (b"x" * (11 << 20), "may have 10 MB"),
    ],
    ids=range(8),
)
def test_a_roster_that_will_not_do_is_refused_at_once(roster, content, message):
    with pytest.raises(ValueError, match=message):
        roster(content)


def test_cells_are_those_that_the_csv_module_wrote_and_no_text_is_lost():
    chance = random.Random(1)

    def noise(length):
        return "".join(chance.choices('ab,;"\r\n ', k=chance.randrange(length)))

    for _ in range(500):
        table = [[noise(6) for _ in range(3)] for _ in range(3)]
        csv.writer(file := io.StringIO()).writerows(table)
        rows = [[cell.text for cell in row.cells] for row in split_rows(file.getvalue(), ",")]
        assert rows[:3] == [[cell.strip() for cell in row] for row in table]
        text = noise(30)
        assert join_rows(list(split_rows(text, ",")), ",") == text
