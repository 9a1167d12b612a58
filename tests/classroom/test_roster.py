"""The gradebook comes back with one column filled, and no mark in the wrong row."""

import csv
import io
import json
import random
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from linkstone._classroom.matching import Author
from linkstone._classroom.roster import Roster
from linkstone._classroom.sheet import join_rows, split_rows

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Bots (77)
,,,,,Manual Posting
    Points Possible,,,,,20.00
"Voss, Ina",101,102,ivoss,A,{}
"Brandt, Olaf",102,0042,obrandt,A,{}
"Zöller, Zoë",103,101,zoe,B,
"""
BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Bots [Total Pts: 20 Score] |88123"
"Voss","Ina","ivoss","20441","{}"
"Brandt","Olaf","obrandt","20442","{}"
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Bots Points Grade <Numeric MaxPoints:20>,\
End-of-Line Indicator
#20441,#ivoss,Voss,Ina,{},#
#20442,#obrandt,Brandt,Olaf,{},#
"""
GITHUB = """\
assignment_name,starter_code_url,github_username,roster_identifier,points_awarded,points_available
Bots,,ivoss,20441,{},20
Bots,,obrandt,20442,{},20
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum grade","Last modified (grade)"
"Participant 7","Ina Voss",ivoss@example.org,Submitted for grading - 2 days 3 hours late,{},20.00,-
"Participant 8","Olaf Brandt",obrandt@example.org,Submitted for grading,{},20.00,-
"""
# A worksheet's word for a participant, its headings before the team's, and those from there on.
ENGLISH = "Participant ", "Identifier,Full name,Email address,Status", "Group,Grade,Maximum grade"
GERMAN = "Teilnehmer/in", "ID,Vollständiger Name,E-Mail-Adresse,Status", "Gruppe,Bewertung,Bestwert"
JAPANESE = "参加者", "ID,フルネーム,メールアドレス,ステータス", "グループ,評点,最大評点"
MEMBERS = [(7, "Ina Voss", "Rot"), (8, "Olaf Brandt", "Rot"), (9, "Pia Kranz", "Blau")]


def authors(*people):
    """The ids are "a", "b" and so on. A list is a team."""
    teams = [person if isinstance(person, list) else [person] for person in people]
    return {
        key: [Author(name, tuple(ids)) for name, *ids in team]
        for key, team in zip("abcdef", teams, strict=False)
    }


CLASSES = {
    "canvas": authors(("vossina", "101"), ("brandtolaf", "102")),
    "canvas groups": authors(("redteam", "101"), ("lab_2", "102")),
    "moodle": authors(("Ina Voss", "7"), ("Olaf Brandt", "8")),
    "moodle blind": authors(("Participant", "7"), ("Participant", "8")),
    "blackboard": authors(("Ina Voss", "ivoss"), ("obrandt", "obrandt")),
    "brightspace": authors(("Ina Voss",), ("Olaf Brandt",)),
    "github": authors(("ivoss", "ivoss", "bots-ivoss"), ("obrandt", "obrandt", "bots-obrandt")),
    "gradescope": authors(("Ina Voss", "102", "ivoss@example.org"), ("Ole Brandt", "42")),
    "plain": authors(("ivoss", "ivoss"), ("Olaf Brandt", "Olaf Brandt")),
    "plain numbers": authors(("20441", "20441"), ("20442", "20442")),
}
SCORES = {"a": 87.5, "b": 100}


def worksheet(language, members=MEMBERS):
    word, before, after = language
    rows = (f"{word}{n},{name},u{n}@x.org,ok,{team},,100.00,Yes,-\n" for n, name, team in members)
    return f"{before},{after},x,y\n" + "".join(rows)


def column_of(upload, number):
    return [row[number] for row in csv.reader(io.StringIO(upload.content.decode()))][1:]


@pytest.fixture
def roster(tmp_path):
    def read(content, download="canvas", students=None, column=None):
        path = tmp_path / "roster.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Roster(path, students or CLASSES[download], download.split()[0], column)

    return read


@pytest.mark.parametrize(
    ("text", "blank", "downloads"),
    [
        (CANVAS, "", ["canvas", "canvas groups", "gradescope", "plain", "moodle"]),
        (MOODLE, "", ["moodle", "moodle blind", "canvas", "plain"]),
        (BLACKBOARD, "Needs Grading", ["blackboard", "plain", "plain numbers", "github"]),
        (BRIGHTSPACE, "", ["brightspace", "plain", "plain numbers"]),
        (GITHUB, "0", ["github", "plain numbers"]),
    ],
    ids=["Canvas", "Moodle", "Blackboard", "Brightspace", "GitHub"],
)
def test_each_system_s_marks_are_scaled_to_its_column(roster, text, blank, downloads):
    for download in downloads:
        upload = roster(text.format(blank, blank), download).upload(SCORES, 100, {})
        assert (upload.content.decode(), upload.notes) == (text.format(17.5, 20), {})


def test_what_the_teacher_is_told(roster):
    left = {"c": [Author("zöllerzoë", ("555",))]}  # Not the roster's Zoë, who has another id.
    found = roster(CANVAS.format("", ""), students=CLASSES["canvas"] | left)
    upload = found.upload(SCORES | {"c": 50}, 100, {})
    assert (found.names, found.late) == ({"a": "Voss, Ina", "b": "Brandt, Olaf"}, {})
    assert upload.notes == {
        "c": "the mark 10 was not entered, because the row with this name has another id, 103"
    }
    assert upload.remarks == [
        "These rows have no submission, and are left as they were: Zöller, Zoë",
        "upload.csv has the marks under 'Bots (77)', out of 20.",
    ]
    remarks = roster(CANVAS.format("", ""), "plain").upload(SCORES, 100, {}).remarks
    assert "These rows were matched by name alone: Brandt, Olaf" in remarks


@pytest.mark.parametrize(
    ("save", "mark"),
    [
        (lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), "17.5"),
        (lambda text: text.replace("\n", "\r").encode("cp1252"), "17.5"),
        (lambda text: text.replace(",", "\t").encode("utf-16"), "17.5"),
        (lambda text: text.replace(",", ";").replace(".00", ",00").encode(), "17,5"),
        (lambda text: ("sep=;\n" + text.replace(",", ";")).encode(), "17.5"),
        (lambda text: ("Name,Term 2\n\n" + text + ",,,\n\n").replace(",", "\t").encode(), "17.5"),
    ],
    ids=["Excel", "Windows", "UTF-16", "decimal comma", "semicolons", "tabs and a title"],
)
def test_all_else_stays_as_it_was_saved(roster, save, mark):
    text = CANVAS.replace("Voss", "Voß")
    expected = save(text.format(mark.replace(",", "!"), 20)).replace(b"!", b",")
    assert roster(save(text.format("", ""))).upload(SCORES, 100, {}).content == expected


@pytest.mark.parametrize(
    ("name", "encodings"),
    [
        *((name, "utf-8 utf-16 cp1252") for name in ("Søren Ågård", "Ina Voß", "É Ñúñez O’Neil")),
        *((name, "utf-8 utf-8-sig utf-16") for name in ("Иван Olaf", "Ö 王", "森 健")),
    ],
)
def test_the_names_of_a_short_file_are_not_misread(roster, name, encodings):
    for encoding in encodings.split():
        found = roster(f"name,mark\n{name},\n".encode(encoding), "plain", authors((name, name)))
        assert found.names == {"a": name}


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("name,mark\nAda Archer,-\n", "name,mark\nAda Archer,7\n"),
        ("Surname;First name;Week 3\nARCHER;Adá", "Surname;First name;Week 3\nARCHER;Adá;7"),
        ("id\n0101\n5\n", "id,score\n0101,7\n5,\n"),
        ('"Email","Score"\n"ADA@example.edu",""', '"Email","Score"\n"ADA@example.edu","7"'),
        ("id,name,mark\n1,Ada Archer,\n", "id,name,mark\n1,Ada Archer,7\n"),
        (
            "identifier,github_username,github_id,name\ns1,Ada,55,\n",
            "identifier,github_username,github_id,name,score\ns1,Ada,55,,7\n",
        ),
        ("mark,id\n,101.0\n", "mark,id\n7,101.0\n"),
        ("id,mark\n101,\n101,\n", "id,mark\n101,7\n101,7\n"),
    ],
)
def test_a_list_without_a_maximum_gets_the_raw_score(roster, text, filled):
    upload = roster(text, students=authors(("archerada", "101", "ada"))).upload({"a": 7}, 30, {})
    assert upload.content.decode() == filled
    assert upload.remarks[-1].endswith("states no maximum, so they are raw scores, out of 30.")


@pytest.mark.parametrize(
    ("text", "most"),
    [
        ("id,Mark (out of 15)\n101,\n", 15),
        ("id,Total Score,Max Points\n101,,15.0\n", 15),
        (CANVAS.format("", "").replace("20.00", '"1,000.00"'), 1000),
        (BLACKBOARD.format("", "").replace(": 20", ": 1,000"), 1000),
    ],
    ids=range(4),
)
def test_ways_to_state_a_maximum(roster, text, most):
    assert roster(text).upload({}, 100, {}).remarks[-1].endswith(f"', out of {most}.")


@pytest.mark.parametrize("language", [ENGLISH, GERMAN, JAPANESE], ids=["en", "de", "ja"])
@pytest.mark.parametrize(
    ("students", "marks"),
    [
        ([("Rot", "9"), ("Blau", "7")], ["10", "10", "20"]),
        ([("Rot", "501"), ("Blau", "502")], ["10", "10", "20"]),
        ([("Rot", "44"), ("Gelb", "9")], ["10", "10", ""]),
        ([("Rot-Ina Voss", "7"), ("Blau-Pia Kranz", "9")], ["10", "", "20"]),
        ([("Ina Voss", "7"), ("Pia Kranz", "9")], ["10", "", "20"]),
        ([("Ina Voss", "7"), ("Pia Kranz", "8")], ["10", "", ""]),
    ],
    ids=["teams", "large site", "renamed", "before 4.1", "alone", "another's number"],
)
def test_moodle_in_any_language(roster, language, students, marks):
    found = roster(worksheet(language), "moodle", authors(*students))
    upload = found.upload({"a": 10, "b": 20}, 100, {})
    assert column_of(upload, 5) == marks
    assert list(upload.notes) == ["b"] * (marks[2] == "")
    assert found.names["a"] in ("Ina Voss", "Ina Voss & Olaf Brandt")


def test_a_blind_worksheet_in_another_language(roster):
    text = "ID,Status,Bewertung,Bestwertung,a,b,c\n"
    text += 'Teilnehmer/in7,ok,{},"20,00",Ja,-,-\nTeilnehmer/in8,leer,,"20,00",Ja,-,-\n'
    found = roster(text.format(""), "moodle", authors(("Teilnehmerin", "7")))
    assert found.upload({"a": 87.5}, 100, {}).content.decode() == text.format('"17,5"')
    assert found.names == {"a": "Teilnehmer/in7"}


@pytest.mark.parametrize(
    ("status", "late"),
    [
        ("Submitted for grading - 2 days 3 hours late - Graded", True),
        ("Submitted for grading - 3 hours early", False),
        ("Zur Bewertung abgegeben - 5 Minuten später", True),
        ("Submitted for grading - Extension granted until: 2 October 2026 at 9:00", False),
    ],
)
def test_moodle_tells_who_was_late(roster, status, late):
    text = MOODLE.format("", "").replace("Submitted for grading - 2 days 3 hours late", status)
    assert roster(text, "moodle").late == {"a": late, "b": False}


@pytest.mark.parametrize(
    ("rows", "students", "doubt"),
    [
        (",Kim Kim,\n,Kim Kim,", [("Kim Kim", "106")], "2 rows fit the name"),
        (",Kim Kim,", [("Kim Kim", "6"), ("Kim Kim", "7")], "also fits the submission of Kim Kim"),
        ("6,Lee,\n7,Kim,", [("Kim", "6")], "the id 6 fits Lee, and the name fits Kim"),
        ("6,Lee,\n7,Kim,k@x.org", [("K.", "6", "k@x.org")], "and the id k@x.org fits Kim"),
        ("6,Lee,", [("Kim", "1")], "the id 1 is in the row of Ada, whose name differs"),
        ("6,Kim,kim2@x.org", [("Kim", "kim@x.org")], "has another id, kim2@x.org"),
        ("6,Lee,", [("Kim", "7")], "no row of the roster has"),
    ],
)
def test_in_doubt_no_row_is_filled(roster, rows, students, doubt):
    everyone = authors(("Ada", "1"), *students)
    found = roster(f"id,name,email\n1,Ada,\n{rows}", "gradescope", everyone)
    upload = found.upload(dict.fromkeys(everyone, 5), 10, {})
    assert column_of(upload, 3) == ["5", *[""] * len(rows.splitlines())]
    assert list(upload.notes) == list(everyone)[1:]
    assert doubt in upload.notes["b"]


def test_a_team_s_members_fare_each_by_their_own_row(roster):
    team = authors([("Ina Voss", "102"), ("Olaf Brandt", "42"), ("Udo Lenz", "9")])
    found = roster(CANVAS.format("", "EX"), "gradescope", team)
    upload = found.upload({"a": 50}, 100, {})
    assert upload.content.decode() == CANVAS.format(10, "EX")
    assert found.names == {"a": "Voss, Ina & Brandt, Olaf & Udo Lenz"}
    assert upload.notes["a"].startswith("for Brandt, Olaf, the roster's 'EX' was kept")
    assert "; for Udo Lenz, the mark 10 was not entered" in upload.notes["a"]


def test_someone_else_s_mark_is_kept_unless_it_is_to_be_overwritten(roster):
    found = roster(CANVAS.format("EX", "18.00"))
    upload = found.upload(SCORES, 100, {})
    assert upload.content.decode() == CANVAS.format("EX", "18.00")
    assert upload.notes["b"] == (
        "the roster's '18.00' was kept, because linkstone did not write it "
        "(--overwrite replaces it with 20)"
    )
    assert found.upload(SCORES, 100, upload.memory) == upload
    upload = found.upload(SCORES, 100, {}, overwrite=True)
    assert upload.content.decode() == CANVAS.format(17.5, 20)
    assert upload.notes["a"] == "the mark 17.5 replaced the roster's 'EX'"
    assert roster(CANVAS.format("17.50", "0")).upload(SCORES, 100, {}).notes.keys() == {"b"}


def test_our_own_marks_are_replaced_though_their_student_missed_a_run(roster):
    memory = roster(CANVAS.format("", "")).upload(SCORES, 100, {}).memory
    only_b = roster(CANVAS.format("17.50", "20.00"), students={"b": CLASSES["canvas"]["b"]})
    memory = json.loads(json.dumps(only_b.upload({"b": 50}, 100, memory).memory))
    renamed = CANVAS.replace("Bots", "Robots")
    upload = roster(renamed.format("17.50", "17.50")).upload({"a": 5, "b": 5}, 100, memory)
    assert upload.content.decode() == renamed.format(1, "17.50")
    other = CANVAS.replace("(77)", "(78)")
    assert roster(other.format("17.50", "10.00")).upload({"a": 5}, 100, memory).notes


@pytest.mark.parametrize(
    ("text", "download", "other"),
    [
        (CANVAS, "canvas", "Quiz (78)"),
        (BLACKBOARD, "blackboard", "Quiz [Total Pts: 5 Score] |88124"),
        (BRIGHTSPACE, "brightspace", "Quiz Points Grade <Numeric MaxPoints:5 Weight:10>"),
    ],
    ids=["Canvas", "Blackboard", "Brightspace"],
)
def test_an_upload_cannot_undo_other_marks(roster, text, download, other):
    head, *rows = text.format("", "").splitlines()
    wider = f"{head},{other},Notes\n" + "".join(f"{row},5,\n" for row in rows)
    wider = wider.replace("Manual Posting,5", "Manual Posting,")
    found = roster(wider, download, column="bots")
    first = found.upload({"a": 50}, 100, {})
    assert first.content.decode() == text.format(10, "")
    assert found.upload({"a": 50}, 100, first.memory) == first
    second = found.upload({"b": 100}, 100, first.memory)
    assert b"Olaf" in second.content
    assert second.content.decode().splitlines() == [
        line for line in text.format("", 20).splitlines() if "Ina" not in line and "Zoë" not in line
    ]
    assert "export the gradebook again" in second.remarks[-2]
    assert found.upload({"b": 100}, 100, second.memory) == second


def test_moodle_s_teacher_is_told_to_export_again_when_a_mark_changes(roster):
    found = roster(MOODLE.format("", ""), "moodle")
    memory = found.upload({"a": 50}, 100, {}).memory
    assert len(found.upload({"a": 50, "b": 10}, 100, memory).remarks) == 1
    advice = found.upload({"a": 60, "b": 10}, 100, memory).remarks[0]
    assert "export the worksheet again" in advice
    assert advice.endswith("old marks: Ina Voss")


def test_the_memory_that_an_old_upload_implies(roster, tmp_path):
    old = tmp_path / "upload.csv"
    found = roster(CANVAS.format("17.50", "18.00"))
    assert found.memory_of(old, ["a", "b"]) == {}
    for other in ("", MOODLE.format(1, 2), CANVAS.format(1, 2).replace(",10", ",20")):
        old.write_bytes(other.encode())
        assert found.memory_of(old, ["a", "b"]) == {}
    old.write_bytes(CANVAS.format("17.5", "18.00").encode())
    assert found.upload({"a": 5, "b": 5}, 100, found.memory_of(old, "ab")).notes.keys() == {"b"}
    late = roster(CANVAS.format("", "18.00"), students={"103": [Author("zöllerzoë", ("103",))]})
    assert b"Ina" not in late.upload({"103": 5}, 100, late.memory_of(old, ["101"])).content


@pytest.mark.parametrize("column", ["Bots (77)", " bots", "BOTS (77)"])
def test_the_column_is_named_where_there_are_several(roster, column):
    text = CANVAS.format("", "").replace("Section", "Quiz (5)")
    assert "'Bots (77)'" in roster(text, column=column).upload({}, 1, {}).remarks[-1]
    for wrong in (None, "Bot", "ID"):
        with pytest.raises(ValueError, match=r"--column and one of 'Quiz \(5\)', 'Bots \(77\)'$"):
            roster(text, column=wrong)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column of students"),
        ("a,b\n1,2\n", "no column of students"),
        ("id,mark\n", "no student's row"),
        ("id,mark\n5,\n", r"no row of .* \(such as '5'\) .* 'vossina'"),
        (CANVAS.encode("utf-16-le"), "save it as CSV UTF-8"),
        (b"PK\x03\x04\x14\0", "is a workbook"),
        (b"x" * (11 << 20), "may have 10 MB"),
        (CANVAS.replace("20.00", "ten"), "'ten' as its most points: write a number"),
        (CANVAS.replace("20.00", "0.00"), "is worth 0 points"),
        (CANVAS.replace("    Points Possible,,,,,20.00\n", ""), "does not give its most points"),
        (MOODLE.format("", "").replace("20.00", '"Not yet\nCompetent"'), "scale 'Not yet, Comp"),
        (worksheet(GERMAN).replace("100.00", '"nein\nja"'), "on the scale 'nein, ja'"),
        (BLACKBOARD.replace("Score", "Percentage"), "shown as 'Percentage'"),
        (BLACKBOARD.replace(": 20", ": up to 20"), "give --column"),
        (BRIGHTSPACE.replace(" <Numeric MaxPoints:20>", ""), "does not give its most points"),
        (
            "First name,Last name,Assignment: Bots (Real),Last downloaded from this course\n",
            "Download grading worksheet",
        ),
    ],
    ids=range(16),
)
def test_a_roster_that_will_not_do_is_refused_at_once(roster, content, message):
    with pytest.raises(ValueError, match=message):
        roster(content)


def test_an_anonymous_download_is_refused_with_that_cause(roster):
    with pytest.raises(ValueError, match="turn off the assignment's anonymous grading"):
        roster(
            CANVAS.format("N/A", "N/A"), students=authors(("aB3x9", "aB3x9"), ("00101", "00101"))
        )


# Each gradebook's headings, a student's row, and the column of the marks.
GRADEBOOKS = {
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Bots (77)\nPoints Possible,,,,,20",
        '"{last}, {first}",{n},{sid},{user},A,',
        5,
    ),
    "moodle": (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar",
        "Teilnehmer/in{n},{first} {last},{user}@x.org,ok,,20.00,Ja",
        4,
    ),
    "blackboard": (BLACKBOARD.splitlines()[0], "{last},{first},{user},{sid},", 4),
    "brightspace": (BRIGHTSPACE.splitlines()[0], "#{sid},#{user},{last},{first},,#", 4),
    "github": (GITHUB.splitlines()[0], "Bots,,{user},{sid},,20", 4),
    "plain": ("Name,Student number,Email,Mark", "{first} {last},{sid},{user}@x.org,", 3),
}
AUTHORS = {
    "canvas": ("{last}{first}", "{n}"),
    "moodle": ("{first} {last}", "{n}"),
    "gradescope": ("{first} {last}", "{sid}", "{user}@x.org"),
    "blackboard": ("{first} {last}", "{user}"),
    "brightspace": ("{first} {last}",),
    "github": ("{user}", "{user}", "bots-{user}"),
    "plain": ("{user}", "{user}"),
}
PAIRS = [(name, name) for name in GRADEBOOKS] + [("gradescope", name) for name in GRADEBOOKS]


def generated(names):
    """The system's number for each student is also the school's number for the next."""
    return [
        {"first": first, "last": last, "n": 100 + n, "sid": 99 + n, "user": f"user{n}"}
        for n, (first, last) in enumerate(names)
    ]


def author_of(student, layout):
    name, *ids = (part.format(**student) for part in AUTHORS[layout])
    return Author(name, tuple(ids))


def marked(path, system, students, layout, handed_in):
    """Return each row's cell, and the notes. A student's mark is their place in the roster."""
    head, row, column = GRADEBOOKS[system]
    path.write_bytes("\n".join([head, *(row.format(**each) for each in students)]).encode())
    found = Roster(path, {str(n): [author] for n, author in handed_in.items()}, layout)
    upload = found.upload({str(n): n for n in handed_in}, 20, {})
    return column_of(upload, column)[-len(students) :], upload.notes


NAMES = st.tuples(st.sampled_from(["Ina", "Zoë", "Pia"]), st.sampled_from(["Voss", "Lenz", "森"]))


@pytest.mark.parametrize(("layout", "system"), PAIRS)
@given(names=st.lists(NAMES, min_size=2, max_size=7), data=st.data())
def test_a_cell_changes_only_for_its_owner(tmp_path_factory, layout, system, names, data):
    path = tmp_path_factory.getbasetemp() / "generated.csv"
    students = generated([("Udo", "Moll"), *names])  # Udo's row is never in doubt.
    classmates = st.integers(1, len(names))
    present, classmate = {0, *data.draw(st.sets(classmates))}, data.draw(classmates)
    others = {n: author_of(students[n], layout) for n in present - {classmate}}
    variants = [others, others | {classmate: author_of(students[classmate], layout)}]
    if layout == "gradescope":  # Only there do students type their ids.
        mistyped = students[classmate] | {"sid": data.draw(st.integers(98, 100 + len(names)))}
        variants.append(others | {classmate: author_of(mistyped, layout)})
    theirs = set()
    for handed_in in variants:
        cells, notes = marked(path, system, students, layout, handed_in)
        for n, cell in enumerate(cells):
            assert cell == (str(n) if n in handed_in and str(n) not in notes else "")
        theirs.add((*cells[:classmate], *cells[classmate + 1 :]))
    assert len(theirs) == 1
    if layout != "brightspace" or len(set(names)) == len(names):
        assert not marked(path, system, students, layout, variants[1])[1]


@pytest.mark.needs_speed
@pytest.mark.parametrize(("layout", "system"), PAIRS)
def test_a_large_class_is_quick(tmp_path, layout, system):
    students = generated((f"First{n}", f"Last{n}") for n in range(1500))
    handed_in = {n: author_of(student, layout) for n, student in enumerate(students)}
    start = time.process_time()
    cells, _ = marked(tmp_path / "roster.csv", system, students, layout, handed_in)
    assert time.process_time() - start < 1
    assert cells == list(map(str, handed_in))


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


def test_a_penalty_that_equals_our_first_mark_is_kept(roster):
    memory = {}
    for cell, score in [("", 0), ("0.00", 100), ("20.00", 100)]:
        memory = roster(CANVAS.format(cell, "")).upload({"a": score}, 100, memory).memory
    upload = roster(CANVAS.format("0.00", "3")).upload({"a": 100}, 100, memory)
    assert "'0.00' was kept" in upload.notes["a"]


def test_replacing_an_older_mark_of_ours_is_said(roster):
    memory = {}
    for cell, score in [("", 0), ("0.00", 100)]:
        memory = roster(CANVAS.format(cell, "")).upload({"a": score}, 100, memory).memory
    upload = roster(CANVAS.format("0.00", "3")).upload({"a": 100}, 100, memory)
    assert upload.notes["a"] == "the mark 20 replaced the roster's '0.00'"


def test_a_repository_counts_before_the_login_that_was_guessed_from_it(tmp_path):
    rows = "github_username,student_repository_name,points_awarded\n"
    rows += "wei,hw-wei,{}\nli-wei,hw-li-wei,{}\n"
    (tmp_path / "r.csv").write_text(rows.format("", ""))
    found = Roster(tmp_path / "r.csv", {"wei": [Author("wei", ("wei", "hw-li-wei"))]}, "github")
    assert found.upload({"wei": 7}, 10, {}).content.decode().split() == rows.format("", 7).split()
