"""The zip that hands the pages back, read by the rules of Canvas's and Moodle's importers."""

import re
import zipfile
from pathlib import Path

import pytest
from arena_helpers import write
from grading_helpers import LEFTMOST, page, rubric, run

pytestmark = [pytest.mark.needs_processes, pytest.mark.usefixtures("in_an_empty_folder")]

ZIP = Path("out/upload-feedback.zip")
WORKSHEET = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum grade
Participant 7,Ina_8 Voß,ina@example.org,Submitted,Rot,,20
Participant 8,.Olaf/Brandt,olaf@example.org,Submitted,Rot,,20
Participant 9,Pia Kranz,pia@example.org,Submitted,Blau,,20
"""


def canvas_user(name, uploads, groups):
    """Whom Canvas gives a file to, by `infer_comment_context_from_filename`."""
    group = next((group for group in groups if name.startswith(f"{group}_")), None)
    words = [word for word in name.removeprefix(f"{group}_").split("_") if word != "LATE"]
    numbers = words[1:] if words[0] == "anon" else [w for w in words if re.fullmatch(r"\d+", w)]
    user, upload = [*numbers, None, None][:2]
    is_ignored = words[-1].startswith("link") or name.startswith("._")
    return user if upload in uploads.get(user, ()) and not is_ignored else None


def moodle_user(name, participants):
    """Whom Moodle gives a file to and under what name, by `is_valid_filename_for_import`."""
    parts = name.split("/")
    for number, part in enumerate(parts if parts[-1][0] not in ".~" else ()):
        words = part.split("_", 4)
        if words[2:4] == ["assignsubmission", "file"] and words[1] in participants:
            return words[1], "/".join([*words[4:], *parts[number + 1 :]])
    return None


def delivered(recipient):
    with zipfile.ZipFile(ZIP) as archive:
        found = {recipient(name): archive.read(name).decode() for name in archive.namelist()}
        assert len(found) == len(archive.namelist())
    return found


def settle(*ids):
    """Give each of these students a score in the only part."""
    rubric({"kind": "manual"})
    rows = "".join(f"{id},A,5,,,for {id} alone\n" for id in ids)
    write(Path("out"), {"decisions.csv": "id,part,score,change,status,reason\n" + rows})


def test_canvas_gives_each_page_to_its_own_student():
    names = [
        "archerada_101_9001_old.py",
        "archerada_101_9005_102_9002_bot.py",
        "bakerben_LATE_102_9002_link.py",
        "lab_2_103_9003_bot.py",
        "anon_104_9004_bot.py",
        "anon_a1B2c_9006_bot.py",
        "typist_105_text.html",
        "waiter_106_9007_bot.py",
        "maiden_107_9008_bot.py",
        "married_107_9009_bot.py",
    ]
    write(Path("class"), dict.fromkeys(names, LEFTMOST))
    uploads = {"101": "9005", "102": "9002", "103": "9003", "104": "9004", "a1B2c": "9006"}
    settle(*uploads, "105", "107", "107-2")
    said = run()
    known = {user: [upload] for user, upload in (uploads | {"106": "9007", "107": "9009"}).items()}
    found = delivered(lambda name: canvas_user(name, known, ["lab_2", "lab", "for"]))
    assert found.keys() == uploads.keys()
    for user, text in found.items():
        assert text.partition("\n")[2] == page(user)
        assert f"for {user} alone" in text
    assert "because Canvas takes feedback only on an uploaded file: typist" in said
    assert "because the mark waits for your decision: waiter" in said
    assert "because several submissions have the id 107: maiden; married" in said


def test_a_moodle_team_s_page_goes_to_its_members_and_not_to_whoever_has_its_number():
    teams = ["Rot_9", "Blau_7", "Grün_8"]
    write(Path("class"), {f"{team}_assignsubmission_file/bot.py": LEFTMOST for team in teams})
    write(Path(), {"roster.csv": WORKSHEET})
    settle("9", "7", "8")
    said = run("--roster roster.csv")
    assert delivered(lambda name: moodle_user(name, {"7", "8", "9"})) == {
        ("7", "feedback.html"): page("9"),
        ("8", "feedback.html"): page("9"),
        ("9", "feedback.html"): page("7"),
    }
    assert "Left out of upload-feedback.zip, because the worksheet has no team" in said
    said = run()
    assert not ZIP.exists()
    assert "give the assignment's grading worksheet as --roster" in said
    assert "upload-feedback.zip had an earlier run's pages, and is removed" in said


def test_the_zip_follows_the_last_run():
    write(Path("class"), {"Pia Kranz_9_assignsubmission_file_bot.py": LEFTMOST})
    write(Path(), {"roster.csv": WORKSHEET})
    settle("9")
    run("--roster roster.csv")
    assert delivered(lambda name: moodle_user(name, {"9"})) == {("9", "feedback.html"): page("9")}
    assert "would be overwritten" in run(where=ZIP, status=2)
    settle()
    assert "waits for your decision: Pia Kranz" in run("--roster roster.csv")
    assert not ZIP.exists()
