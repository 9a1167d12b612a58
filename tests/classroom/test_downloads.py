"""A class is read as it comes, and a bad archive costs its author alone."""

import os
import re
import stat
import struct
import zipfile
from pathlib import PureWindowsPath

import pytest
from arena_helpers import AMPLE, logged, write
from class_helpers import STORE, contents, notebook, plays, read, students, tarred, texts, zipped
from linkstone import Connect4, tournament
from linkstone._classroom import download
from linkstone._cli import app
from linkstone._submissions import archives
from typer.testing import CliRunner

A, B, C = plays(0), plays(1), plays(-1)
USES_HELPER = "import helper\ndef bot(state):\n    return helper.evaluate(state, 1)\n"
HELPER = "def evaluate(state, player):\n    return state.legal_moves()[0]\n"
PACKAGE = {
    "setup.py": "raise SystemExit",
    "src/pkg/__init__.py": "",
    "src/pkg/bot.py": "from pkg.util import pick\ndef bot(state):\n    return pick(state)\n",
    "src/pkg/util.py": "def pick(state):\n    return state.legal_moves()[0]\n",
}
CANVAS = {
    "archerada_101_9001_bot.py": USES_HELPER,
    "archerada_101_9002_helper-1.py": HELPER,
    "archerada_101_9003_report.pdf": "%PDF",
    "bakerben_LATE_102_9999_bot-2.py": A,
    "bakerben_LATE_102_10000_bot-3.py": B,
    "chencleo_103_9005_project.zip": zipped(PACKAGE),
    "diazdana_104_9006_essay.pdf": "%PDF",
    "elieli_105_9007_My Work (1).ipynb": notebook("%pip install linkstone", C, "1 / 0"),
    "kimkim_106_9008_bot.py": A,
    "kimkim_107_9009_bot.zip": b"PK\3\4 cut short",
}
METADATA = """\
---
submission_9:
  :submitters:
  - :name: Ada Archer
    :sid: '007'
    :email: ada@example.edu
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: 2026-03-01 10:00:00.000000000 Z
...
submission_10:
  :submitters:
  - :name: Ada Archer
    :sid: '007'
submission_11:
  :submitters:
  - :name: Ben Baker
    :sid:
    :email: ben@example.edu
  - :name: Cleo Chen
    :sid: 9
submission_12:
  :submitters:
  - :name: Dana Diaz
"""

pytestmark = pytest.mark.needs_processes("a class is read only to be played or graded")


@pytest.fixture(params=["folder", "zip", "folder in a zip"])
def downloaded(request, tmp_path):
    def make(files, title="download"):
        if request.param == "folder":
            return write(tmp_path / title, files)
        if request.param != "zip":
            files = {f"{title}/{name}": content for name, content in files.items()}
            files[f"__MACOSX/{title}/._junk"] = ""
        return write(tmp_path, {f"{title}.zip": zipped(files)}) / f"{title}.zip"

    return make


def as_zip(tmp_path, files):
    return write(tmp_path, {"class.zip": zipped(files)}) / "class.zip"


def facts(path, layout=None):
    found = download.read_class(path, STORE, layout)
    return found.layout, [(s.name, s.id, s.late) for s in found.students], found.skipped


def test_canvas(downloaded):
    path = downloaded({**CANVAS, "notes.txt": ""})
    assert facts(path) == (
        "canvas",
        [
            ("archerada", "101", False),
            ("bakerben", "102", True),
            ("chencleo", "103", False),
            ("diazdana", "104", False),
            ("elieli", "105", False),
            ("kimkim (106)", "106", False),
            ("kimkim (107)", "107", False),
        ],
        {"notes.txt": "it is not named as a student's work is in a download from Canvas"},
    )
    assert contents(path) == {
        "archerada": {"bot.py": USES_HELPER, "helper.py": HELPER},
        "bakerben": {"bot.py": B},
        "chencleo": PACKAGE,
        "diazdana": "it holds no Python file, only essay.pdf",
        "elieli": {"My Work.ipynb": f"%pip install linkstone\n{C}1 / 0\n"},
        "kimkim (106)": {"bot.py": A},
        "kimkim (107)": "bot.zip cannot be opened: it is damaged, or is no zip file",
    }


def test_canvas_s_rarer_names(downloaded):
    loads = "FILES = 'net-1.npy', 'net-2.npy', 'book.bin'\n" + A
    files = {
        "anon_aB3x9_71_bot.py": A,
        "LATE_anon_Zz123_72_bot.py": B,
        "de_la_cruzzoë_5_73_hw_1_2_bot.py": loads,
        "de_la_cruzzoë_5_74_net-1.npy": "1",
        "de_la_cruzzoë_5_75_net-2.npy": "2",
        "de_la_cruzzoë_5_76_book-1.bin": "3",
        "linklee_LATE_6_link.html": "",
    }
    path = downloaded(files)
    assert [late for *_, late in facts(path)[1]] == [True, False, False, True]
    assert contents(path) == {
        "aB3x9": {"bot.py": A},
        "Zz123": {"bot.py": B},
        "de_la_cruzzoë": {
            "hw_1_2_bot.py": loads,
            "net-1.npy": "1",
            "net-2.npy": "2",
            "book.bin": "3",
            "book-1.bin": "3",
        },
        "linklee": "it holds no Python file, only link.html",
    }


@pytest.mark.parametrize("joint", ["_/", "/", "_"])
def test_moodle(downloaded, joint):
    files = {
        f"Ada Archer_31_assignsubmission_file{joint}bot.py": USES_HELPER,
        f"Ada Archer_31_assignsubmission_file{joint}helper.py": HELPER,
        f"Ada Archer_31_assignsubmission_onlinetext{joint}onlinetext.html": "",
        f"Zoë O'Neil_32_assignsubmission_file{joint}work.zip": zipped(
            {"a.zip": zipped({"x.py": B})}
        ),
    }
    path = downloaded(files)
    assert facts(path) == ("moodle", [("Ada Archer", "31", None), ("Zoë O'Neil", "32", None)], {})
    assert contents(path) == {
        "Ada Archer": {"bot.py": USES_HELPER, "helper.py": HELPER, "onlinetext.html": ""},
        "Zoë O'Neil": {"x.py": B},
    }


def test_gradescope(downloaded):
    files = {f"submission_{n}/bot.py": code for n, code in [(9, A), (10, B), (11, C), (13, A)]}
    path = downloaded({**files, "submission_metadata.yml": METADATA})
    ids = ["007", "9+ben@example.edu", "12", "13"]
    assert ([id for _, id, _ in facts(path)[1]], facts(path)[2]) == (ids, {})
    assert contents(path) == {
        "Ada Archer": {"bot.py": B},
        "Ben Baker & Cleo Chen": {"bot.py": C},
        "Dana Diaz": "it holds no file",
        "submission_13": {"bot.py": A},
    }


@pytest.mark.parametrize("text", ["a: [", "- 1", "[" * 5000])
def test_broken_metadata_is_named(downloaded, text):
    with pytest.raises(ValueError, match=r"submission_metadata\.yml"):
        facts(downloaded({"submission_1/bot.py": A, "submission_metadata.yml": text}))


def test_github_classroom(downloaded):
    files = {
        "hw-2-ada-a/bot.py": A,
        "hw-2-ada-a/.git/HEAD": "",
        "hw-2-ada-a/venv/pyvenv.cfg": "",
        "hw-2-ada-a/venv/lib/bot.py": B,
        "hw-2-ben/README.md": "",
        "classroom_roster.csv": "",
    }
    assert contents(downloaded(files)) == {
        "ada-a": {"bot.py": A},
        "ben": "it holds no Python file, only README.md",
    }
    twins = downloaded({"hw-ada-a/bot.py": A, "hw-ada-b/bot.py": B}, "hw-submissions")
    assert list(contents(twins)) == ["ada-a", "ada-b"]


def test_plain(downloaded):
    files = {
        "ada.py": USES_HELPER,
        "ada.ipynb": notebook(B),
        "helper.py": HELPER,
        "stray.py": HELPER,
        "kaggle.py": "def act(o, c):\n    return 0\n",
        "student-1/bot.py": A,
        "student-2/work.ipynb": notebook(B),
        "cleo.zip": zipped({"cleo/bot.py": C}),
        "dana.ipynb": notebook(A),
        "eli.zip": b"",
        "plots.ipynb": notebook("print(1)"),
    }
    path = downloaded(files)
    assert contents(path) == {
        "ada": {"ada.py": USES_HELPER, "helper.py": HELPER},
        "kaggle": {"kaggle.py": files["kaggle.py"]},
        "student-1": {"bot.py": A},
        "student-2": {"work.ipynb": B},
        "cleo": {"cleo/bot.py": C},
        "dana": {"dana.ipynb": A},
        "eli": "eli.zip cannot be opened: it is damaged, or is no zip file",
        "plots": {"plots.ipynb": "print(1)\n"},
    }
    notes = students(path)["ada"].submission.notes
    assert notes == ["ada.ipynb is left out: ada.py is taken in its place."]
    assert facts(path)[2] == {
        "helper.py": "it defines no bot, and serves ada.py as a helper",
        "stray.py": "it defines no bot(state), and seems to be a helper that no bot here imports",
    }


def test_a_search_with_no_bot_around_it_is_a_submission(downloaded):
    search = "def minimax(state, depth, player, evaluate):\n    return 0\n"
    files = {"ada.py": search + HELPER, "ben.ipynb": notebook(search, "minimax(1, 2, 3, 4)")}
    assert contents(downloaded(files)) == {
        "ada": {"ada.py": search + HELPER},
        "ben": {"ben.ipynb": search + "minimax(1, 2, 3, 4)\n"},
    }


def test_numbered_folders_are_no_repositories(downloaded):
    assert facts(downloaded({"team-1/bot.py": A, "team-2/bot.py": B}))[0] == "plain"


def test_a_wrong_layout_is_refused(downloaded):
    path = downloaded({"ada.py": A, "ben.py": B})
    with pytest.raises(
        ValueError, match=r"as in a download from Moodle: the first entry is ada\.py"
    ):
        facts(path, "moodle")
    with pytest.raises(ValueError, match=r"one of canvas, moodle, .*, not 'sakai'"):
        facts(path, "sakai")


def test_for_an_adapter_a_submission_needs_no_python(downloaded):
    files = {
        "ada_1_11_Bot-1.java": "a",
        "ben_2_12_work.zip": zipped({"work/Bot.java": "b", "work/lib/x.jar": "c"}),
        "cleo_3_13_essay.pdf": "",
    }
    assert contents(downloaded(files), whole=True) == {
        "ada": {"Bot.java": "a", "Bot-1.java": "a"},
        "ben": {"Bot.java": "b", "lib/x.jar": "c"},
        "cleo": "it holds no program, only essay.pdf",
    }
    files = {
        "ada.py": "import ben",
        "ben.py": HELPER,
        "cleo/a.py": A,
        "cleo/b.py": B,
        "dana.java": "",
    }
    assert contents(downloaded(files, "plain"), whole=True) == {
        "ada": {"ada.py": "import ben"},
        "ben": {"ben.py": HELPER},
        "cleo": {"a.py": A, "b.py": B},
        "dana": {"dana.java": ""},
    }


def test_a_zip_of_data_beside_the_code_stays_a_zip(downloaded):
    files = {"a_1_1_bot.py": A, "a_1_2_model.zip": zipped({"weights": ""}), "a_1_3_bad.zip": ""}
    assert sorted(contents(downloaded(files))["a"]) == ["bad.zip", "bot.py", "model.zip"]


def nested(depth):
    return zipped({"again.zip": nested(depth - 1)} if depth > 1 else {"bot.py": A})


def with_header_field(data, offset, form, value):
    """Change a field of the only member's entry in a zip's index."""
    changed = bytearray(data)
    struct.pack_into(form, changed, data.rindex(b"PK\1\2") + offset, value)
    return bytes(changed)


BAD_ARCHIVES = {
    "climbs": (lambda: zipped({"bot.py": A, "../../../out.py": ""}), "leads out"),
    "climbs on Windows": (lambda: zipped({"bot.py": A, "a\\..\\..\\out.py": ""}), "leads out"),
    "absolute": (lambda: zipped({"bot.py": A, "/out.py": ""}), "leads out"),
    "drive": (lambda: zipped({"bot.py": A, "C:/out.py": ""}), "leads out"),
    "deep": (lambda: zipped({"a/" * 2000 + "bot.py": A}), "32 folders deep"),
    "long": (lambda: zipped({"a" * 5000 + ".py": A}), "too long"),
    "file and folder": (lambda: zipped({"a.py": A, "a.py/b.py": A}), "both a file and a folder"),
    "nested": (lambda: nested(4), "nested 3 deep"),
    "many zips": (lambda: zipped({f"{n}.zip": nested(1) for n in range(30)}), "20 archives"),
    "many files": (lambda: zipped({f"{n}.py": "" for n in range(2001)}), "too large"),
    "large": (lambda: with_header_field(nested(1), 24, "<I", 1 << 31), "too large"),
    "lies": (lambda: with_header_field(zipped({"a.py": "#" * 10**6}), 24, "<I", 9), "Bad CRC"),
    "password": (lambda: with_header_field(nested(1), 8, "<H", 1), "needs a password"),
    "bzip2": (lambda: zipped({"bot.py": A}, zipfile.ZIP_BZIP2), "Deflate"),
    "empty": (lambda: zipped({}), "holds no file"),
}


@pytest.mark.parametrize("kind", BAD_ARCHIVES)
def test_a_bad_archive_costs_its_author_alone(tmp_path, monkeypatch, kind):
    make, reason = BAD_ARCHIVES[kind]
    path = as_zip(tmp_path, {"ada_1_1_a.zip": make(), "ben_2_2_a.zip": nested(3)})
    scratch = tmp_path / "a/b/c"
    scratch.mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    found = contents(path)
    assert reason in found["ada"]
    assert found["ben"] == {"bot.py": A}
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


@pytest.mark.parametrize(("pack", "name"), [(zipped, "a.zip"), (tarred, "a.tar.gz")])
def test_damage_anywhere_in_an_archive_is_a_reason_and_no_crash(pack, name, tmp_path):
    good = pack({"bot.py": A, "é/helper.py": HELPER})
    refused = 0
    for place in range(len(good)):
        damaged = bytearray(good)
        damaged[place] ^= 0xFF
        (tmp_path / name).write_bytes(damaged)
        found = read(tmp_path / name)
        assert set(texts(found).values()) <= {A, HELPER}
        refused += bool(found.problem)
    assert refused > 100


def test_a_path_that_leads_out_of_the_class_s_zip_is_not_written(tmp_path):
    path = as_zip(tmp_path, {"ada.py": A, "../x.py": B, "ben/../../y.py": B, "ben/bot.py": B})
    _, students, skipped = facts(path)
    assert ([name for name, *_ in students], list(skipped)) == (["ada", "ben"], ["../x.py"])
    assert "leads out of its folder" in contents(path)["ben"]


@pytest.mark.posix_only("making links needs a privilege")
def test_links_are_left_out(tmp_path):
    secret = write(tmp_path, {"answers.py": B}) / "answers.py"
    link = zipfile.ZipInfo("helper.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    folder = write(tmp_path / "class", {"hw-ada/a.zip": zipped({link: str(secret), "bot.py": A})})
    write(folder, {"hw-ben/bot.py": A})
    os.symlink(secret, folder / "hw-ben/helper.py")
    assert contents(folder) == {"ada": {"bot.py": A}, "ben": {"bot.py": A}}


def test_a_vast_index_is_refused_before_it_is_parsed(tmp_path, monkeypatch):
    data = nested(1)
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    index = data[start:end] * 250_000
    vast = data[:start] + index + data[end : end + 12] + struct.pack("<IIH", len(index), start, 0)
    path = write(tmp_path, {"a.zip": vast}) / "a.zip"
    monkeypatch.setattr(zipfile, "ZipInfo", None)
    assert f"the limit is {archives.MAX_ENTRIES:,}" in read(path).problem


@pytest.mark.parametrize(
    ("limit", "files", "message"),
    [
        ("MAX_CLASS_ENTRIES", {"a.py": A, "b.py": A}, "too many files"),
        ("MAX_SUBMISSIONS", {"a.py": A, "b.py": A}, "a class may have 1 entries"),
        ("MAX_CLASS_MEGABYTES", {"a.py": "#" * 10**6, "b.py": " " * 10**6}, "too large"),
        ("MAX_CLASS_MEGABYTES", {"a_1_1_a.zip": zipped({"a.py": "#" * 2**21})}, "too large"),
    ],
    ids=["entries", "submissions", "size", "size within zips"],
)
def test_a_class_past_a_limit_is_refused(tmp_path, monkeypatch, limit, files, message):
    monkeypatch.setattr(download, limit, 1)
    with pytest.raises(ValueError, match=message):
        facts(as_zip(tmp_path, files))


def test_names_stay_text_and_ids_are_file_names_everywhere(tmp_path):
    ids = [
        "CON",
        "nul.txt",
        "../../x",
        "a",
        "A",
        "a:b",
        "a?b",
        "=1+1",
        "-2",
        "..",
        "é" * 300,
        "x. ",
    ]
    metadata = "".join(
        f"submission_{n}:\n  :submitters:\n  - :name: <b>Kim\n    :sid: '{id}'\n"
        for n, id in enumerate(ids)
    )
    _, students, _ = facts(as_zip(tmp_path, {"submission_metadata.yml": metadata}))
    assert {name for name, *_ in students} == {f"<b>Kim ({id})" for id in ids}
    assert len({id.casefold() for _, id, _ in students}) == len(ids)
    for _, id, _ in students:
        assert re.fullmatch(r"\w[\w.+-]{0,100}(?<!\.)", id)
        assert PureWindowsPath(id).name.split(".")[0].upper() not in ("CON", "NUL")


def test_utf_8_names_need_no_flag(tmp_path):
    data = zipped({"zoXXe.py": A}).replace(b"zoXXe", "zoée".encode())
    assert list(contents(write(tmp_path, {"a.zip": data}) / "a.zip")) == ["zoée"]


@pytest.mark.parametrize(
    ("files", "main", "root"),
    [
        (PACKAGE, "src/pkg/bot.py", "src"),
        ({"pkg/bot.py": "import pkg.util", "pkg/util.py": ""}, "pkg/bot.py", "."),
        ({"x/main.py": "import pkg\n" + A, "x/src/pkg/__init__.py": ""}, "x/main.py", "x/src"),
        ({"x/bot.py": "import util, random", "x/util.py": "", "random.py": ""}, "x/bot.py", None),
        ({"mine.py": "def choose(state): ...", "scores.py": HELPER}, "mine.py", None),
        ({"src/mine.py": "def choose(state): ...", "setup.py": ""}, "src/mine.py", None),
        ({"a.py": "import linkstone as L\nclass A(L.Bot): ...", "main.py": ""}, "a.py", None),
        ({"a.py": "class Bot: ...\nclass A(Bot): ...", "main.py": ""}, "main.py", None),
        (
            {
                "base.py": "from linkstone import Bot\nclass Base(Bot): ...",
                "mine.py": "from base import Base\nclass Mine(Base): ...",
            },
            "mine.py",
            None,
        ),
    ],
)
def test_the_main_file_and_where_it_imports_from(tmp_path, files, main, root):
    found = read(write(tmp_path, files))
    assert (found.main, found.import_root, found.looks_like_class) == (main, root, False)


def test_a_class_that_is_read_as_one_submission_shows(tmp_path):
    found = read(write(tmp_path / "a", {"ada.py": A, "dana/bot.py": B}))
    assert (found.main, found.other_files) == ("ada.py", ["dana/bot.py"])
    assert found.looks_like_class
    found = read(write(tmp_path / "b", {"bot.py": A, "old/bot.py": B, "v1.py": C}))
    assert not found.looks_like_class


def test_digests_are_those_that_logs_already_hold(tmp_path):
    write(tmp_path, {"ada.py": USES_HELPER, "helper.py": HELPER})
    write(tmp_path / "cleo", {**PACKAGE, "notes.ipynb": notebook(A), "old.zip": b"x"})
    digests = [read(tmp_path / name).digest for name in ("ada.py", "cleo")]
    assert digests == ["30afbc01a679cd5b", "760f6f5a6f73de78"]


def test_a_tournament_plays_a_zip_and_resumes_from_the_next_download(tmp_path, capsys):
    files = {name: content for name, content in CANVAS.items() if name[0] in "acde"}
    out = tmp_path / "out"
    results = tournament(Connect4(), as_zip(tmp_path, files), 1, AMPLE, out=out)
    forfeits = {standing.name: standing.forfeits for standing in results.standings}
    assert forfeits == {"archerada": 0, "chencleo": 0, "diazdana": 3, "elieli": 0}
    assert "only essay.pdf" in capsys.readouterr().err
    before = logged(out)
    tournament(Connect4(), as_zip(tmp_path, dict(reversed(files.items()))), 1, AMPLE, out=out)
    tournament(Connect4(), write(tmp_path / "a", files), 1, AMPLE, out=out, layout="canvas")
    assert logged(out) == before


def test_a_subclass_of_bot_plays_from_a_package_or_a_notebook(tmp_path):
    mine = "class Mine(linkstone.Bot):\n    def choose(self, state):\n        return pick(state)\n"
    util = PACKAGE["src/pkg/util.py"]
    files = {
        "hw-ada/src/pkg/player.py": "import linkstone\nfrom pkg.util import pick\n" + mine,
        "hw-ada/src/pkg/util.py": util,
        "hw-ada/main.py": "raise SystemExit",
        "hw-ben/work.ipynb": notebook("import linkstone", mine, util, "Mine()(None)"),
    }
    (record,) = tournament(Connect4(), as_zip(tmp_path, files), 1, AMPLE).records
    assert "forfeit" not in record.info


@pytest.mark.usefixtures("in_an_empty_folder")
def test_a_tournament_tells_a_folder_s_layout_as_it_does_a_zip_s(tmp_path):
    files = {"ada_1_11_bot.py": USES_HELPER, "ada_1_12_helper.py": HELPER}
    options = ["random", "--games", "1", "--seconds", str(AMPLE)]
    for source in write(tmp_path / "class", files), as_zip(tmp_path, files):
        result = CliRunner().invoke(app, ["tournament", str(source), *options])
        assert ("\nada " in result.stdout, "helper" in result.stdout) == (True, False)
        assert "as a download from Canvas (--layout canvas)" in result.stderr


def test_a_number_that_everybody_has_is_no_canvas_id(downloaded):
    path = downloaded({"archer_2026_001_bot.py": A, "baker_2026_002_bot.py": B})
    assert (facts(path)[0], len(facts(path)[1])) == ("plain", 2)
    assert contents(path, "canvas") == {"archer": {"bot.py": A}, "baker": {"bot.py": B}}


@pytest.mark.parametrize(
    ("name", "owner", "file"),
    [
        ("lab_2_103_9002_bot.py", ("lab_2", "103", False), "bot.py"),
        ("lab_2_LATE_103_9002_bot.py", ("lab_2", "103", True), "bot.py"),
        ("lab_2_103_9002_1_bot.py", ("lab_2", "103", False), "1_bot.py"),
        ("team1_101_9001_bot.py", ("team1", "101", False), "bot.py"),
        ("ada_101_9001_20441_bot.py", ("ada", "101", False), "20441_bot.py"),
        ("ada_42_9001_2_bot.py", ("ada", "42", False), "2_bot.py"),
        ("ada_42_9001_bot (2)-1.py", ("ada", "42", False), "bot.py"),
        ("ada_42_9001_bot-3f2a9c1e-77aa-4c0e-9d1b-5e6f7a8b9c0d.py", ("ada", "42", False), "bot.py"),
    ],
)
def test_whose_a_canvas_file_is(tmp_path, name, owner, file):
    path = as_zip(tmp_path, {name: A})
    assert (facts(path)[1], contents(path)) == ([owner], {owner[0]: {file: A}})


def test_canvas_s_data_files_open_under_the_names_that_their_authors_gave(tmp_path):
    sent = ["bot.py", "net-1.weights.h5", "layer-1.txt", "layer-2.txt", "table-7-1.txt"]
    files = {f"ada_101_{9000 + n}_{name}": f"#{n}" for n, name in enumerate(sent)}
    found = contents(as_zip(tmp_path, files))["ada"]
    meant = ["bot.py", "net.weights.h5", "layer-1.txt", "layer-2.txt", "table-7.txt"]
    assert [found[name] for name in meant] == ["#0", "#1", "#2", "#3", "#4"]
    assert "layer.txt" not in found


def test_blackboard(downloaded):
    files = {
        "Lab_2_i_voss_attempt_2026-10-01-10-00-00.txt": "Name: Ina Voss (i_voss)\n",
        "Lab_2_i_voss_attempt_2026-10-01-10-00-00_bot.py": A,
        "Lab_2_i_voss_attempt_2026-10-01-10-00-00_old.py": A,
        "Lab_2_i_voss_attempt_2026-10-02-09-00-00_bot.py": USES_HELPER,
        "Lab_2_i_voss_attempt_2026-10-02-09-00-00_helper.py": HELPER,
        "Lab_2_20442_attempt_2026-10-02-09-30-00_my_bot.py": B,
        "Lab_2_pia_attempt_2026-10-02-09-31-00.txt": "Name: Pia Kranz (pia)\n",
    }
    path = downloaded(files)
    people = [("20442", "20442", None), ("Ina Voss", "i_voss", None), ("Pia Kranz", "pia", None)]
    assert facts(path) == ("blackboard", people, {})
    assert contents(path) == {
        "20442": {"my_bot.py": B},
        "Ina Voss": {"bot.py": USES_HELPER, "helper.py": HELPER},
        "Pia Kranz": "it holds no file",
    }
    assert "a later attempt counts" in students(path)["Ina Voss"].submission.notes[0]


@pytest.mark.parametrize("joint", ["/", " - "])
@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Oct 1, 2026 926 PM", "Oct 2, 2026 1005 AM"),
        ("Sep 30, 2026 926 PM", "Oct 10, 2026 926 PM"),
        ("Oct 1, 2026 1205 AM", "Oct 1, 2026 905 AM"),
        ("Oct 1, 2026 1159 AM", "Oct 1, 2026 100 PM"),
        ("9 October 2026 2126", "10 October 2026 0800"),
    ],
)
def test_brightspace(tmp_path, joint, earlier, later):
    files = {
        "index.html": "",
        f"51001-88123 - Ina Voss-Lenz - {earlier}{joint}bot.py": A,
        f"51001-88123 - Ina Voss-Lenz - {later}{joint}bot.py": B,
        f"51002-88123 - Olaf Brandt - {later}{joint}my - bot.py": C,
    }
    path = as_zip(tmp_path, files)
    assert (facts(path)[0], facts(path)[2]) == ("brightspace", {})
    assert contents(path) == {"Ina Voss-Lenz": {"bot.py": B}, "Olaf Brandt": {"my - bot.py": C}}


def test_a_folder_with_nothing_in_it_is_still_an_entry(downloaded):
    files = {"Ada_1_assignsubmission_file/bot.py": A, "Ben_2_assignsubmission_file/.DS_Store": ""}
    assert contents(downloaded(files)) == {"Ada": {"bot.py": A}, "Ben": "it holds no file"}
    plain = downloaded({"ada.py": A, "ben/.git/HEAD": ""}, "plain")
    assert facts(plain)[2] == {"ben": "it holds no Python file"}


def test_a_mistyped_id_makes_nobody_s_work_another_s_attempt(downloaded):
    person = "submission_{}:\n  :submitters:\n  - :name: {}\n    :sid: '7'\n"
    metadata = person.format(1, "Ada") + person.format(2, "Ben")
    files = {"submission_1/a.py": A, "submission_2/a.py": B, "submission_metadata.yml": metadata}
    assert contents(downloaded(files)) == {"Ada": {"a.py": A}, "Ben": {"a.py": B}}


def test_a_zip_with_one_student_s_folder_is_no_class_of_their_files(tmp_path):
    files = {"bot.py": USES_HELPER, "helper.py": HELPER, "draft.py": A}
    assert contents(as_zip(tmp_path, {f"ada/{n}": code for n, code in files.items()})) == {
        "ada": files
    }


def test_the_results_are_no_part_of_a_bot(tmp_path):
    write(tmp_path, {"mine.py": 'LABEL = "results"\n' + A, "yours.py": B})
    bots, out = [tmp_path / "mine.py", tmp_path / "yours.py"], tmp_path / "results"
    for source in (bots, bots, tmp_path):
        tournament(Connect4(), source, 1, AMPLE, out=out)
        assert len(logged(out)) == 1


@pytest.mark.parametrize(
    ("imports", "parent"),
    [
        ("import base", "base.Base"),
        ("import base as b", "b.Base"),
        ("from . import base", "base.Base"),
        ("from base import *", "Base"),
        ("from middle import Middle as Parent", "Parent"),
        ("from parts.deep import Base", "Base"),
        ("import parts.deep", "parts.deep.Base"),
    ],
)
def test_the_last_heir_plays_however_it_imports_its_parent(imports, parent, tmp_path):
    base = "from linkstone import Bot\nclass Base(Bot): ..."
    files = {"player.py": f"{imports}\nclass Mine({parent}): ..."}
    files["parts/deep.py" if "parts" in imports else "base.py"] = base
    if "middle" in imports:
        files["middle.py"] = "from base import Base\nclass Middle(Base): ..."
    assert read(write(tmp_path, files)).main == "player.py"


def test_numbered_files_of_one_upload_are_all_kept(tmp_path):
    write(tmp_path, {"cleo_114_8_part-1.py": A, "cleo_114_9_part-2.py": HELPER})
    [cleo] = students(tmp_path, "canvas").values()
    assert sorted(texts(cleo.submission).values()) == sorted([A, HELPER])


def test_a_later_attempt_with_only_a_report_leaves_the_code(tmp_path):
    attempt = "7-1 - Ada Archer - Oct 1, 2026 92{} PM/"
    write(tmp_path, {attempt.format(6) + "bot.py": A, attempt.format(7) + "report.pdf": "%PDF"})
    [ada] = students(tmp_path).values()
    assert ada.submission.main == "bot.py"
    assert "that later attempt holds no program" in ada.submission.notes[0]
