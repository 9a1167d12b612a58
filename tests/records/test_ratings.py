import itertools
import math

import numpy as np
import pytest
from linkstone._records.ratings import Outcome, rate

ELO = 400 / math.log(10)


def simulate(rng, strengths, games, seats=2, draws=0.0):
    """Play a round robin. Draws leave each player's expected points as they are."""
    outcomes = []
    for table in itertools.combinations(range(len(strengths)), seats):
        odds = np.exp(strengths[list(table)])
        chances = odds / odds.sum()
        drawn = draws * chances.min()
        counts = rng.multinomial(games, [*(chances - drawn), seats * drawn])
        for winner, count in zip([*table, None], counts, strict=True):
            outcomes += [Outcome(table, winner)] * count
    return outcomes


@pytest.mark.parametrize(("count", "games"), [(2, 30), (5, 10), (30, 2)])
def test_ratings_are_choixs(count, games):
    choix = pytest.importorskip("choix")
    rng = np.random.default_rng(count)
    outcomes = simulate(rng, rng.normal(size=count), games, draws=0.3)
    points = (1 - np.eye(count)) * 0.5 / (count - 1)  # The imaginary draw.
    for (a, b), winner, *_ in outcomes:
        points[a, b] += {a: 1, b: 0, None: 0.5}[winner]
        points[b, a] += {a: 0, b: 1, None: 0.5}[winner]
    expected = 1500 + ELO * choix.ilsr_pairwise_dense(points, tol=1e-12)
    assert rate(count, outcomes)[0] == pytest.approx(expected, abs=1e-4)


def test_three_seats_are_choixs_top_1_model():
    choix = pytest.importorskip("choix")
    outcomes = simulate(np.random.default_rng(1), np.array([0.0, 0.5, 1.0, -1.0]), 40, seats=3)
    # Six copies of each game make the imaginary draw, a sixth of a win each way, whole.
    data = [(winner, set(table) - {winner}) for table, winner, *_ in outcomes] * 6
    data += [(a, [b]) for a, b in itertools.permutations(range(4), 2)]
    expected = 1500 + ELO * choix.ilsr_top1(4, [(w, list(rest)) for w, rest in data], tol=1e-12)
    assert rate(4, outcomes)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("wins", "losses"), [(10, 0), (0, 100), (60, 40), (50_000, 0)])
def test_two_players_have_the_closed_form(wins, losses):
    outcomes = [Outcome((0, 1), 0)] * wins + [Outcome((1, 0), 1)] * losses
    ratings, margins = rate(2, outcomes)
    lead = ELO * math.log((wins + 0.5) / (losses + 0.5))
    error = ELO * math.sqrt(1 / (wins + 0.5) + 1 / (losses + 0.5))
    assert ratings == pytest.approx([1500 + lead / 2, 1500 - lead / 2])
    assert margins == pytest.approx([1.96 * error / 2] * 2, rel=1e-4)


@pytest.mark.parametrize(
    ("count", "games", "seats", "draws", "highest"),
    [(2, 100, 2, 0, 0.975), (8, 6, 2, 0, 0.975), (4, 20, 3, 0, 0.975), (4, 20, 2, 0.4, 0.995)],
)
def test_intervals_cover_the_truth_95_times_in_100(count, games, seats, draws, highest):
    rng, covered = np.random.default_rng(7), []
    for _ in range(1200 // count):
        strengths = rng.normal(scale=0.8, size=count)
        ratings, margins = rate(count, simulate(rng, strengths, games, seats, draws))
        truth = 1500 + ELO * (strengths - strengths.mean())
        covered += list(np.abs(ratings - truth) <= margins)
    assert 0.93 <= np.mean(covered) <= highest


@pytest.mark.parametrize("seats", [2, 3])
def test_lists_and_arrays_give_the_same_ratings(seats, monkeypatch):
    rng = np.random.default_rng(3)
    outcomes = [*simulate(rng, rng.normal(size=7), 3, seats, 0.3), Outcome((4, 1), 1, 5)]
    with_lists = rate(7, outcomes)
    monkeypatch.setattr("linkstone._records.ratings._MOST_PLAYERS_FOR_LISTS", 0)
    assert np.array(rate(7, outcomes)) == pytest.approx(np.array(with_lists))


def test_repeats_move_the_rating_but_not_the_width():
    wins = [Outcome((0, 1), 0)] * 9
    once, often = (rate(2, [*wins, Outcome((0, 1), 1, times)]) for times in (1, 9))
    assert once[0][0] > 1600
    assert often[0] == pytest.approx([1500, 1500])
    assert often[1] == pytest.approx(once[1])


def test_a_strict_pecking_order_of_200_is_finite_and_in_order():
    outcomes = [Outcome(pair, pair[0]) for pair in itertools.combinations(range(200), 2)] * 2
    ratings, margins = rate(200, outcomes)
    assert np.isfinite([ratings, margins]).all()
    assert (np.diff(ratings) < 0).all()
