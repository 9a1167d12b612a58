"""A tournament loses and leaks nothing for a teacher who gives no option."""

import logging
from pathlib import Path

import pytest
from arena_helpers import AMPLE, RANDOM_BOT, logged, write
from grading_helpers import command
from linkstone import Connect4, HexState, tournament

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

CLASS = {"zelda.py": RANDOM_BOT, "quentin.py": RANDOM_BOT}
SWAPPER = "def bot(state):\n    return state.legal_moves()[-1]"


def run(bots="class", start=None, **options):
    return tournament(start or Connect4(), bots, **{"seconds": AMPLE, "out": "out", **options})


def forfeits(results):
    return {standing.name: standing.forfeits for standing in results.standings}


def test_a_class_may_use_the_searches_and_not_the_experts():
    lazy = "import linkstone\nbot = linkstone.{}"
    files = {"a.py": lazy.format("ExpertBot(0.001)"), "b.py": lazy.format("AlphaBetaBot(1)")}
    write(Path("class"), files)
    assert forfeits(run()) == {"a": 2, "b": 0}
    assert forfeits(run(out=None, forbid=[])) == {"a": 0, "b": 0}
    assert forfeits(run(["class/a.py", "class/b.py"], out=None)) == {"a": 0, "b": 0}


def test_the_bots_are_offered_the_swap_unless_the_log_has_other_rules():
    write(Path("class"), {"a.py": SWAPPER, "b.py": SWAPPER})
    start = HexState(4, swap=True)
    for record in run(start=start, out=None).records:
        assert (record.info["opening_plies"], record.moves[1]) == (1, 16)
    old = run(start=start, opening_plies=2, forbid=[], seed=3)
    assert run(start=start).records == old.records
    assert len(logged(Path("out"))) == 2


def test_the_command_keeps_its_games_without_an_out():
    write(Path("class"), CLASS)
    command(f"tournament class --seconds {AMPLE}")
    assert "2 games are in the log, and 0 are left" in command(
        f"tournament class/ --seconds {AMPLE} --workers 1"
    )
    command(f"tournament class --seconds {AMPLE} --size 3")
    assert [len(logged(folder)) for folder in Path().glob("tournament-*")] == [2, 2]


@pytest.mark.parametrize("missing", ["", "report.html", "ANONYMOUS.txt"])
def test_a_report_stays_anonymous(missing):
    write(Path("class"), CLASS)
    run(anonymous=True)
    if missing:
        Path("out", missing).unlink()
    run()
    assert "zelda" not in Path("out/report.html").read_text(encoding="utf-8")
    for anonymous in False, None:
        run(anonymous=anonymous)
        assert "zelda" in Path("out/report.html").read_text(encoding="utf-8")


def test_an_odd_game_s_seats_do_not_follow_the_class_list():
    write(Path("class"), {f"{name}.py": f"{RANDOM_BOT}# {name}" for name in "abcdef"})
    records = run(games=1).records
    assert 2 < sum(record.players[0] < record.players[1] for record in records) < 13
    assert (len(run(games=2).records), len(logged(Path("out")))) == (30, 30)


def test_an_odd_game_that_was_played_is_not_played_again_from_the_other_seat():
    write(Path("class"), {f"{name}.py": RANDOM_BOT for name in "abcd"})
    by_list = run([f"class/{name}.py" for name in "abcd"], games=1)
    assert run(games=1).records == by_list.records


def test_a_class_s_swiss_draw_cannot_be_worked_out():
    write(Path("class"), CLASS)
    for out in "out", "other", "out":
        run(rounds=1, out=out)
    seeds = [game["tournament"]["seed"] for out in ("out", "other") for game in logged(Path(out))]
    assert (len(seeds), len({0, *seeds})) == (4, 3)


def test_a_level_never_forfeits_on_time():
    assert forfeits(run(["level10", "level1"], games=1, seconds=0.001))["level10"] == 0


@pytest.mark.parametrize("words", ["--verbose tournament", "tournament --verbose"])
def test_verbose_shows_each_job(words, monkeypatch, caplog):
    caplog.set_level(logging.WARNING, "linkstone")  # So that the level is put back afterwards.
    monkeypatch.setattr(logging.getLogger("linkstone"), "handlers", [])
    assert "linkstone.arena" not in command("tournament random easy --out quiet")
    assert "linkstone.arena: Finished the game easy vs random" in command(f"{words} random easy")


@pytest.mark.parametrize(
    "limits", [{"seconds": 7, "memory_mb": None}, {"seconds": None, "clock": 90, "memory_mb": 900}]
)
def test_a_folder_remembers_its_limits(limits):
    first = run(["random", "easy"], **limits)
    assert run(["random", "easy"], seconds=None).records == first.records
    with pytest.raises(ValueError, match="other rules, with memory_mb"):
        run(["random", "easy"], seconds=None, memory_mb=1024)


def test_a_rubric_gives_its_game_limits_and_adapter_but_no_secret():
    rubric = (
        'version = 1\nsize = 3\nseconds = 25\nseed = 987654321\nadapter = "adapter.py"\n'
        '[[part]]\nname = "Games"\nkind = "games"\npoints = 1\nopponents = ["boss.py"]'
    )
    adapter = "def load(folder):\n    import player\n    return player.move"
    write(Path("course"), {"rubric.toml": rubric, "adapter.py": adapter, "boss.py": RANDOM_BOT})
    honest = "def move(state):\n    return state.legal_moves()[0]"
    write(Path("class"), {"a/player.py": honest, "b/player.py": "from boss import bot as move"})
    words = "tournament class --rubric course/rubric.toml --out out"
    assert "No module named 'boss'" in command(words)
    game = logged(Path("out"))[0]
    assert (game["start"]["game"], game["tournament"]["seconds"]) == ("HexState", 25)
    assert not any(b"987654321" in file.read_bytes() for file in Path("out").iterdir())
    with pytest.raises(ValueError, match="the seed 987654321 is that of"):
        run(rubric="course/rubric.toml", seed=987654321)
    with pytest.raises(ValueError, match=r"could read .*rubric\.toml"):
        run(rubric="course/rubric.toml", share="course", out=None)
