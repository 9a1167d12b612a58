import csv
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from linkstone import HexState, Record, load, play

HEXWORLD = "https://hexworld.org/board/#"
LITTLE_GOLEM = "(;FF[4]EV[hex.ld.1]PB[a\\b]PW[c;]]SZ[5]RE[W]SO[https://www.littlegolem.net]"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("hex") / "game.sgf"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path)

    return read


def names(record):
    return " ".join(record.start.move_name(move) for move in record.moves)


def stones(state):
    """Return the stones by their standard names, as B and W."""
    size = state.size
    return {
        f"{chr(97 + column)}{size - row}": " BW"[state[row, column]]
        for row in range(size)
        for column in range(size)
        if state[row, column]
    }


def stones_by_hexguis_rules(text):
    """Replay SGF without variations in standard coordinates, apart from the package."""
    board = {}
    for name, values in re.findall(r"([A-Z]+)((?:\[(?:\\.|[^\\\]])*\])+)", text):
        for value in re.findall(r"\[(.*?)\]", values) if name in ("B", "W", "AB", "AW") else ():
            if value == "swap-pieces":
                [cell] = board
                board = {f"{chr(96 + int(cell[1:]))}{ord(cell[0]) - 96}": "W"}
            elif value not in ("resign", "forfeit"):
                assert value not in board
                board[value] = name[-1]
    return board


@pytest.fixture
def public_games(shared_data):
    folder = shared_data / "hex-games"
    with (folder / "expected.tsv").open(newline="", encoding="utf-8") as table:
        return [(folder / row["file"], row) for row in csv.DictReader(table, delimiter="\t")]


def test_public_games_load_as_expected(public_games):
    assert len(public_games) >= 13
    for path, row in public_games:
        record = load(path)
        final, swaps = record.final, names(record).count("swap")
        assert final.size == int(row["size"]), path
        assert final.ply == int(row["moves"]) + int(row["setup"]), path
        if "non-alternating" not in row["note"]:
            assert (record.start.ply, len(record.moves) - swaps) == (
                int(row["setup"]),
                int(row["moves"]),
            ), path
        assert swaps == (row["swap"] == "pieces"), path
        assert final.won_by == {"B": 1, "W": 2, "-": None}[row["connected"]], path
        by_resignation = {"W": 1, "B": 2}.get(row["resigned"])
        by_result = {"B": 1, "W": 2}.get(row["RE"][0])
        assert record.won_by == (final.won_by or by_resignation or by_result), path
        if named := re.search(r"PB\[(.*?)\]", path.read_text(encoding="utf-8")):
            assert record.players[row["swap"] == "sides"] == named[1], path


def test_public_games_survive_resaving(public_games, read, tmp_path):
    for path, _ in public_games:
        record, data = load(path), path.read_bytes()
        capitals = re.sub(rb"\[[a-z]\d+\]", lambda cell: cell[0].upper(), data)
        assert (
            read(b"\xef\xbb\xbfA game (final)\r\n\r\n" + capitals.replace(b"\n", b"\r\n")) == record
        )
        for name in ("again.sgf", "again.json"):
            record.save(tmp_path / name)
            assert load(tmp_path / name) == record, path


@pytest.mark.parametrize(
    ("sgf", "moves", "players"),
    [
        ("(;B[a1];W[K11];B[i9])", "a1 k11 i9", ("Player 1", "Player 2")),
        (
            "(;SZ[3:3]PB[a]PW[b];C[x\\]];BL[9]B[ a1 ](;W[b1](;B[c1])(;B[c2]))(;W[c3]))",
            "a1 b1 c1",
            "ab",
        ),
        ("(;SZ[3]PB[a]PW[b];B[b1];W[swap-pieces];B[b1])", "b1 swap b1", "ab"),
        ("(;SZ[3]PB[a]PW[b];B[b1];W[swap];B[b1])", "b1 swap b1", "ab"),
        ("(;SZ[3]PB[a]PW[b];B[b1];W[swap-pieces])", "b1 swap", "ab"),
        ("(;SZ[3]PB[a]PW[b];B[b1];W[swap-pieces];W[a1])", "b1 a1", "ba"),
        ("(;SZ[3]PB[a]PW[b];B[b1];W[SWAP-SIDES];W[a1])", "b1 a1", "ba"),
        ("(;SZ[3]PB[a]PW[b];B[b1];W[swap])", "b1", "ba"),
        ("(;SZ[3]PB[a]PW[b];B[b1];W[pass];B[])", "b1", "ab"),
        ("(;GM[11]SZ[3]PB[a]PW[b];B[ba];W[ac])", "b1 a3", "ab"),
        ("(;SZ[3]PB[Zo\xeb]PW[x\\]\\\\\ny])", "", ("Zo\xeb", "x]\\ y")),
        (b"(;CA[ISO-8859-1]SZ[3]PB[Zo\xeb])", "", ("Zo\xeb", "Player 2")),
        (LITTLE_GOLEM + ";W[ad];B[swap];W[eb];B[bc])", "a4 swap e2 b3", ("a\\b", "c;]")),
        (LITTLE_GOLEM + ")", "", ("a\\b", "c;]")),
        (
            "(;GM[11]PB[SO[littlegolem]PW[\\]SO[littlegolem\\\\])",
            "",
            ("SO[littlegolem", "]SO[littlegolem\\"),
        ),
        ("(;FF[4]SZ[5]PB[a]PW[b];W[ad];B[swap])", "a4 swap", "ab"),
        (LITTLE_GOLEM + ";W[resign])", "", ("a\\b", "c;]")),
        (b"(;FF[4]GM[11]SZ[5]PB[Ren\xe9]PW[Bo];B[b1])", "b1", ("Ren\xe9", "Bo")),
        ("(;AP[HexGui:0.9.GIT]SZ[3]PB[a]PW[b];B[b1];W[swap-pieces])", "b1", "ba"),
        ("(;AP[HexGui:0.10.GIT]SZ[3]PB[a]PW[b];B[b1];W[swap-pieces])", "b1 swap", "ab"),
        ("(;SZ[3]PB[a]PW[b];B[b1];W[pass];B[pass];W[a1])", "b1 a1", "ab"),
        ("(;SZ[2]PB[a]PW[b];B[a1];W[b1];B[a2];W[b2])", "a1 b1 a2", "ab"),
    ],
)
def test_moves_and_players(read, sgf, moves, players):
    record = read(sgf)
    assert (names(record), record.players) == (moves, tuple(players))
    assert (record.start.ply, record.start.to_move, record.start.swap) == (0, 1, "swap" in moves)


@pytest.mark.parametrize(
    ("body", "start", "to_move", "moves"),
    [
        (";AB[a1][b2]AW[c1]PL[B]", {"a1": "B", "b2": "B", "c1": "W"}, 1, ""),
        ("AB[a1];W[b1]", {"a1": "B"}, 2, "b1"),
        ("AB[a1];B[b1]", {"a1": "B"}, 1, "b1"),
        (";B[a1];W[b1];AE[a1]AB[c1];W[a1]", {"b1": "W", "c1": "B"}, 2, "a1"),
        (";W[a1];B[b1]", {}, 2, "a1 b1"),
        (";B[a1];B[b1];W[c1]", {"a1": "B", "b1": "B", "c1": "W"}, 1, ""),
        (";B[a1];W[pass];B[b1];W[c1]", {"a1": "B"}, 1, "b1 c1"),
        (";B[a1];W[pass];B[b1];B[c1]", {"a1": "B", "b1": "B", "c1": "B"}, 2, ""),
        (";B[a1];B[b1];PL[B]", {"a1": "B", "b1": "B"}, 1, ""),
    ],
)
def test_set_up_positions(read, body, start, to_move, moves):
    record = read(f"(;SZ[3]{body})")
    assert (stones(record.start), record.start.to_move, names(record)) == (start, to_move, moves)


@pytest.mark.parametrize(
    ("body", "won_by", "reason"),
    [
        (";B[a1]", None, "unfinished"),
        ("RE[Void];B[a1]", None, "unfinished"),
        (";B[a1];W[resign]", 1, "resignation"),
        (";B[a1];B[forfeit]", 2, "forfeit"),
        ("RE[W+Resign];B[a1]", 2, "resignation"),
        ("RE[B+T];B[a1]", 1, "forfeit"),
        ("RE[B+];B[a1];W[swap-sides];W[b1]", 2, "resignation"),
        ("RE[W+];B[a1];W[b1];B[a2];W[resign]", 1, "win"),
        (";B[a1];W[b1];B[a2];W[b2]", 1, "win"),
        ("HA[1]RE[B+Resign];B[a1];W[pass];B[b1];W[a2]", 1, "resignation"),
        (";W[resign]", 1, "resignation"),
        ("RE[W]SO[https://www.littlegolem.net];W[resign]", 2, "resignation"),
        ("RE[B]SO[https://www.littlegolem.net];B[resign]", 1, "resignation"),
        ("GM[11]SO[https://www.littlegolem.net];W[resign]", 1, "resignation"),
    ],
)
def test_results(read, body, won_by, reason):
    record = read(f"(;SZ[2]{body})")
    assert (record.won_by, record.reason) == (won_by, reason)


@pytest.mark.parametrize(
    ("sgf", "message"),
    [
        ("(;GM[1]SZ[19];B[pd])", r"GM\[1\] is another game"),
        ("(;SZ[19];B[pd];W[dp])", r"move 1, B\[pd\]: .*another game"),
        ("(;SZ[19]AB[dd];W[dp])", "another game"),
        ("(;EV[go19.mc.1]SZ[19]SO[littlegolem.net];B[pd])", "another game"),
        ("(;EV[twixt.ld.1]SZ[24]SO[littlegolem.net];W[pd])", "another game"),
        ("(;SZ[5:7])", "not square: it has 7 rows and 5 columns"),
        ("(;SZ[27])", "from 1 to 26, not 27"),
        ("(;SZ[big])", "must be a number"),
        ("(;SZ[3];B[a1];W[A1])", r"move 2, W\[A1\]: a1 is already taken"),
        ("(;SZ[3];B[d1])", r"move 1, B\[d1\]: d1 is off the 3x3 board"),
        ("(;SZ[3];B[a0])", "off the 3x3 board"),
        ("(;SZ[3]AB[a4])", r"AB\[a4\]: a4 is off"),
        ("(;SZ[3];B[hello])", "'hello' is not a cell"),
        ("(;SZ[3];B[a1]W[b1])", "one move"),
        ("(;SZ[3];B[a1];W[pass];B[swap-pieces])", "move 3.* second move"),
        ("(;SZ[3];B[a1];W[resign];B[b1])", "move 3.* after a resignation"),
        ("(;SZ[2];B[a1];W[b1];B[a2];W[c2])", "move 4.* off the 2x2 board"),
        ("(;SZ[3];B[a1];W[b1];B[swap-pieces])", "move 3.* second move"),
        ("(;SZ[3];B[swap-sides])", "second move"),
        ("(;SZ[3]PL[X])", r"PL\[X\]"),
        ("(;CA[klingon])", "no character set"),
        ("(;CA[UTF-16]SZ[3])", r"CA\[UTF-16\] is no character set"),
        ("(;CA[\0])", "no character set"),
        ("(;SZ[3];B)", "property with no values"),
        ("(;SZ[3];B[a1])\n;W[b1])", "closes the game, but moves follow from line 2"),
        ("(;sz[3];b[a1])", "capitals"),
        ("(;SZ[3]\n;B[a1]\n;W[b1]\n", r"truncated: line 3 lacks a closing '\)'"),
        ("(;SZ[3]\n;B[a1]\n;W[b", r"truncated: line 3 lacks a closing '\]'"),
        ("(;SZ[3]\n;B[a1]\n*;W[b1])", "unexpected .* on line 3"),
        ("(;SZ[3])(;SZ[4])", "holds several games"),
        ("(;SZ[3]" + ";AB[a1]" * 10_001 + ")", "more than 10,000"),
        ("(;" * 600_000, "more than 1,000,000"),
        ("(;C[" + "x" * 10**7 + "])", "at most 10 MB"),
        ("dear diary", "not a game record"),
        ("<!DOCTYPE html><script>for (;;) {}</script>", "a web page"),
        ("see https://example.invalid/game.sgf", "never opened"),
        (f"{HEXWORLD}11,a1b1\r\n0c3d4", "move 3.* a line break splits the link"),
        (f"{HEXWORLD}3,a1\n{HEXWORLD}3,b1", "holds 2 links"),
    ],
    ids=lambda value: value[:40],
)
def test_faults_name_the_cause_and_the_place(read, sgf, message):
    with pytest.raises(ValueError, match=rf"game\.sgf: .*{message}"):
        read(sgf)


def test_deep_nesting_overflows_no_stack(read):
    assert names(read("(;SZ[3]" + "(;" * 50_000 + "B[a1]" + ")" * 50_001)) == "a1"


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [*"();[]\\", "AB[a1]", "AW[b1]", "AE[a1]", "PL[W]", "RE[W+]", "RU[swap]", "CA[hex]"]
            + [
                f";{c}[{m}]"
                for c in "BW"
                for m in (
                    "a1",
                    "a2",
                    "b1",
                    "b2",
                    "aa",
                    "",
                    "resign",
                    "swap",
                    "swap-pieces",
                    "swap-sides",
                )
            ]
        ),
        max_size=7,
    )
)
def test_any_sgf_loads_or_is_a_value_error(read, pieces):
    try:
        record = read(f"(;SZ[2]{''.join(pieces)})")
    except ValueError:
        return
    assert record.final == record.start.after_moves(record.moves)


@pytest.mark.parametrize("size", [1, 2, 5, 11, 26])
def test_saved_sgf_reads_back_the_same(size, tmp_path):
    rng, path = random.Random(size), tmp_path / "game.sgf"

    def swapper(state):
        moves = state.legal_moves()
        return moves[-1] if state.ply == 1 and rng.random() < 0.5 else rng.choice(moves)

    for _ in range(20 if size < 26 else 3):
        game = play(HexState(size, swap=rng.random() < 0.7), [swapper] * 2)
        begin, end = sorted((rng.choice([0, 0, 1, 2, 3]), rng.randint(0, len(game.moves))))
        reason = rng.choice([None, "resignation", "forfeit"]) if end < len(game.moves) else None
        record = Record(
            game.states()[begin],
            game.moves[begin:end],
            ["a];B[c1]\\", "Zo\xeb SO[littlegolem"],
            won_by=reason and rng.choice([1, 2]),
            reason=reason,
        )
        record.save(path)
        assert load(path) == record
        assert stones_by_hexguis_rules(path.read_text(encoding="utf-8")) == stones(record.final)


@pytest.mark.parametrize(
    ("link", "size", "moves", "won_by", "reason"),
    [
        (HEXWORLD + "11r9c1,b4:sh4g8,i8", 11, "b4 swap h4 g8", None, "unfinished"),
        (HEXWORLD + "5x5c1n,a1:Sb2:rw", 5, "a1 b2", 1, "resignation"),
        (HEXWORLD + "5,a1%3AsB2:fb", 5, "a1 swap b2", 2, "forfeit"),
        (HEXWORLD + "5,a1:pb1c1", 5, "b1 c1", None, "unfinished"),
        (HEXWORLD + "13c1", 13, "", None, "unfinished"),
        (HEXWORLD + "r9c1,a1", 11, "a1", None, "unfinished"),
        (" hexworld.org/board/#2,a1b1a2:p\n", 2, "a1 b1 a2", 1, "win"),
        ("http://www.trmph.com/hex/board#13,a1b12c3", 13, "a1 b12 c3", None, "unfinished"),
    ],
)
def test_links(link, size, moves, won_by, reason, read):
    record = load(link)
    assert (record.start.size, names(record)) == (size, moves)
    assert (record.won_by, record.reason) == (won_by, reason)
    assert read(f"[InternetShortcut]\r\nURL={link}\r\n") == record


@pytest.mark.parametrize(
    "text",
    [
        "Have a look: {0}.",
        "My game ({0}), as promised",
        "[{0}]({0}) or `{0}` or **{0}** or “{0}”",
        '<?xml?><!DOCTYPE plist "http://example.invalid/plist.dtd"><string>{0}</string>',
    ],
)
def test_a_link_among_other_text(text, read):
    assert names(read(text.format(HEXWORLD + "5,a1:sb2"))) == "a1 swap b2"


@pytest.mark.parametrize(
    ("link", "message"),
    [
        (HEXWORLD + "5x7,a1", "not square"),
        (HEXWORLD + "5,a1a1", "move 2, 'a1': a1 is already taken"),
        (HEXWORLD + "5,a1b", "move 2, 'b': 'b' is not a cell"),
        (HEXWORLD + "11f6g4", "holds no Hex game"),
        (HEXWORLD + "1" * 1_000_000 + "!", "holds no Hex game"),
        ("https://trmph.com/havannah/board#5,a1", "holds no Hex game"),
        ("https://example.invalid/game.sgf", "never opened"),
    ],
    ids=lambda value: value[:50],
)
def test_bad_links(link, message):
    with pytest.raises(ValueError, match=message):
        load(link)
