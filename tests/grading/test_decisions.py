"""The teacher's last word: decisions.csv, late_penalty, and the parts that are marked by hand."""

import csv
import html
from pathlib import Path

import pytest
from arena_helpers import write
from grading_helpers import CAREFUL, LEFTMOST, TWO_POSITIONS, marks, page, rubric, run
from hypothesis import given
from hypothesis import strategies as st
from linkstone import InputError
from linkstone._grading.decisions import read_decisions

pytestmark = [pytest.mark.needs_processes, pytest.mark.usefixtures("in_an_empty_folder")]

HEADINGS = "id,part,score,change,status,reason\n"
ROSTER = """\
Student,ID,Section,Bots (77)
Points Possible,,,40
"Archer, Ada",101,A,
"Baker, Ben",102,A,
"Costa, Cleo",103,A,
"""
BY_HAND = {"kind": "manual"}


@pytest.fixture(autouse=True)
def a_class(in_an_empty_folder):
    """Ada earns 10 in part A, and Ben 5. He is late, and Cleo has handed nothing in."""
    files = {"archerada_101_9001_bot.py": CAREFUL, "bakerben_LATE_102_9002_bot.py": LEFTMOST}
    write(Path("class"), files)
    write(Path(), {"roster.csv": ROSTER})


def decide(*rows):
    write(Path("out"), {"decisions.csv": HEADINGS + "\n".join(rows)})
    return run("--roster roster.csv")


def uploaded():
    with open("out/upload.csv", newline="") as file:
        return {row["ID"]: row["Bots (77)"] for row in csv.DictReader(file) if row["ID"]}


def scores():
    return {id: float(row["score"]) for id, row in marks().items()}


def test_a_manual_part_keeps_the_cell_empty_until_it_is_decided():
    rubric(TWO_POSITIONS, BY_HAND)
    assert "B needs a score" in run("--roster roster.csv")
    assert Path("out/decisions.csv").read_text() == HEADINGS
    assert set(uploaded().values()) == {""}
    assert [(row["B"], row["status"]) for row in marks().values()] == [("", "undecided")] * 2
    said = decide("101,B,7.5,,,A clear <b>report</b>", "102,B,,,,")
    assert uploaded() == {"101": "35"}
    assert "no mark for: Baker, Ben" in said
    assert html.escape("Your teacher set B to 7.5: A clear <b>report</b>") in page("101")
    assert "clear" not in page("102")


def test_decisions_survive_a_rerun_and_their_file_is_never_written_again():
    rubric(TWO_POSITIONS)
    decide("101,,,-2,,copied a helper", "102,A,,+1,,appeal")
    before = Path("out/decisions.csv").read_bytes()
    run()
    assert (scores(), Path("out/decisions.csv").read_bytes()) == ({"101": 8, "102": 6}, before)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], {"101": 10, "102": 4}),
        (["101,,,,late,", "102,,,,On Time,extension"], {"101": 8, "102": 5}),
        (["102,A,10,,,", "102,,,1,,bonus"], {"101": 10, "102": 9}),
        (["102,,,1,,", "102,,7,,,", "101,,,-10,,", "101,,,-1,,"], {"101": 0, "102": 8}),
    ],
)
def test_parts_come_first_then_the_penalty_then_the_total(rows, expected):
    rubric(TWO_POSITIONS, late_penalty=20)
    said = decide(*rows)
    assert scores() == expected
    assert rows or "Lost 20% for late work: Baker, Ben" in said
    assert {id: float(cell) / 4 for id, cell in uploaded().items() if cell} == expected
    for id, row in marks().items():
        assert ("Late work loses 20% of its mark" in page(id)) == (row["late"] == "yes")


@pytest.mark.parametrize("penalty", [-1, 101, 0.2])
def test_a_penalty_that_is_no_per_cent_is_refused(penalty):
    rubric(TWO_POSITIONS, late_penalty=penalty)
    assert "late_penalty is a per cent" in run(status=2)


def test_a_penalty_that_cannot_apply_is_pointed_out():
    write(Path("plain"), {"ada.py": CAREFUL})
    rubric(TWO_POSITIONS, late_penalty=20)
    assert "Nothing says who was late" in run(where="plain")


def test_a_student_is_excused_or_given_a_score_with_or_without_work():
    rubric(TWO_POSITIONS, BY_HAND)
    decide("101,,,,excused,ill", "102,,15,,,oral exam", "103,,,,excused,abroad")
    assert uploaded() == {"101": "EX", "102": "30", "103": "EX"}
    assert [row["status"] for row in marks().values()] == ["excused", ""]
    assert "103 is not in this download, so row 4" in run()
    assert "so row 2 of decisions.csv has no effect" in decide("103,B,5,,,")
    assert uploaded().get("103", "") == ""


def test_where_an_upload_cannot_excuse_the_teacher_is_told():
    write(Path(), {"roster.csv": "Name,Grade\nAda Archer,\nBen Baker,\n"})
    rubric(TWO_POSITIONS)
    assert "Ada Archer: excuse them in your gradebook" in decide("101,,,,excused,")
    assert Path("out/upload.csv").read_text() == "Name,Grade\nAda Archer,\nBen Baker,5\n"


@pytest.mark.parametrize("file", ["archerada_101_9001_bot.py", "archerada_101_9003_report.pdf"])
def test_work_that_changed_after_a_decision_is_pointed_out_until_that_is_confirmed(file):
    rubric(TWO_POSITIONS, BY_HAND)
    run()
    write(Path("class"), {file: CAREFUL + "# Mended."})
    warning = "Archer, Ada's work has changed since row 2"
    assert warning in decide("101,B,3,,,thin", "102,B,3,,,thin")
    assert "Ben's work" not in (said := run("--roster roster.csv"))
    assert (warning in said, scores()["101"]) == (True, 13)
    assert "has changed" not in decide("101,B,3,,,still thin", "102,B,3,,,thin")


def test_a_score_that_was_out_of_other_points_stops_the_run_until_it_is_confirmed():
    rubric(TWO_POSITIONS, BY_HAND)
    decide("101,B,8,,,good", "102,,12,,,oral exam")
    rubric(TWO_POSITIONS, BY_HAND | {"points": 20})
    for _ in range(2):
        assert "row 2 and 3: B had 10 points when that score was given" in run(status=2)
    decide("101,B,16,,,good", "102,,12,,,oral exam of 30")
    assert scores() == {"101": 26, "102": 12}


def test_slips_on_a_manual_part_do_not_pass_in_silence():
    rubric(TWO_POSITIONS, BY_HAND)
    decide("101,,7,,,meant for B")
    assert "a row with no part sets the whole mark of: archerada" in run()
    write(Path("out"), {"decisions.csv": HEADINGS + "101,B,,7,,"})
    assert "row 2: B has no score to change" in run(status=2)


def test_a_bad_row_stops_the_run_and_changes_nothing():
    rubric(TWO_POSITIONS)
    run()
    before = marks()
    write(Path("out"), {"decisions.csv": HEADINGS + "101,,3,,,\n\n999,,3,,,"})
    assert "decisions.csv, row 4: no student has the id '999'" in run(status=2)
    assert marks() == before


def test_a_workbook_in_its_place_is_pointed_out():
    write(Path("out"), {"decisions.xlsx": b"PK"})
    rubric(TWO_POSITIONS)
    assert "decisions.xlsx is not read: save it as decisions.csv" in run()


def read(text, encoding="utf-8"):
    Path("decisions.csv").write_bytes(text.encode(encoding))
    found = read_decisions(Path(), ["007", "Zoë"], lambda id: False, {"Games": 60, "Report": 40})
    return [
        (d.id, d.part, d.score, d.change, d.status, d.reason) for v in found.values() for d in v
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("8,,1,,,", "no student has the id '8'"),
        ("8,Report,,,,", "no student has the id '8'"),
        ('"007,Report,17,,,"', "all its cells are in the first column"),
        (",,1,,,", "no student has the id ''"),
        ("007,Essay,1,,,", "part is 'Games' or 'Report', or empty for the total, and not 'Essay'"),
        ("007,Report,41,,,", "score is from 0 to 40, not 41"),
        ("007,,,-101,,", "change is from -100 to 100"),
        ("007,,,-10%,,", "change is a number of points, such as 7.5, not '-10%'"),
        ("007,,8/10,,,", "score is a number"),
        ('007,,"1,000",,,', "score is a number"),
        ("007,Report,8,5", "both a score and a change"),
        ("007,,1,,,good, but short", "more cells than there are headings"),
        ('007,,1,,,"good', "opens a quote"),
        ("007,,,,ill,", "status is 'excused', 'late' or 'on time', not 'ill'"),
        ("007,Games,,,late,", "leave part empty"),
        ("Zoë,,2,,,", "row 2 gives Zoë another score"),
        ("Zoë,,,,on time,", "row 2 says that Zoë was late"),
        ("Zoë,Games,,1,,appeal", "it repeats row 3"),
    ],
)
def test_a_bad_row_is_named(row, message):
    with pytest.raises(InputError, match=r"decisions\.csv, row 4: ") as refusal:
        read(f"{HEADINGS}Zoë,,1,,late,\nZoë,Games,,1,,appeal\n{row}\n")
    assert message in str(refusal.value)


def test_a_misspelt_heading_is_refused():
    with pytest.raises(InputError, match="needs a row with each of the headings"):
        read(HEADINGS.replace("score", "scores") + "007,,1,,,")


@given(
    separator=st.sampled_from(",;\t"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.booleans(),
    case=st.sampled_from([str, str.upper, str.title]),
    order=st.permutations(range(7)),
)
def test_a_file_reads_alike_however_it_was_saved(separator, end, encoding, title, case, order):
    table = [
        [*map(case, HEADINGS.strip().split(",")), "name"],
        ["7", case(" report "), '"7,5"', "", "", f'"a{separator} ""b"""', "Bond"],
        [""] * 7,
        [case("Zoë"), case("total"), "", "–2.0E+00", case("on-time"), "", ""],
    ]
    lines = [separator.join(row[column] for column in order) for row in table]
    assert read(end.join(["Decisions", ""] * title + lines), encoding) == [
        ("007", "Report", 7.5, 0, "", f'a{separator} "b"'),
        ("Zoë", "", None, -2, "on time", ""),
    ]
