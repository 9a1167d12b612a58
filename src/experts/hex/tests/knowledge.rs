use super::{after, empty_board, exhaustive_winner, late_positions};
use crate::experts::hex::board::{Board, Cells, HexPosition, RING, Side};
use crate::experts::hex::knowledge::connections::Connections;
use crate::experts::hex::knowledge::resistance::Circuit;
use crate::experts::hex::knowledge::{Analyst, Pruning, Verdict};
use crate::experts::hex::network;
use crate::experts::hex::solver::proof_search::ProofSearch;
use crate::games::hex::{Hex, HexBits, LargeHex};
use crate::games::{BoardGame, State};
use crate::search::Budget;

fn state_of(size: usize, position: HexPosition<u128>) -> LargeHex {
    let layout = u128::layout(size).unwrap();
    Hex::from_stones_unchecked(layout, position.stones, position.mover.player(), false)
        .to_bits()
        .unwrap()
}

fn cells(state: &LargeHex, names: &str) -> u128 {
    u128::of(names.split_whitespace().map(|name| state.parse_move(name).unwrap().into()))
}

#[test]
fn a_second_row_stone_captures_the_two_cells_under_it() {
    let (state, board) = (after(empty_board(7, false), "d2"), Board::<u128>::new(7));
    let filled = Analyst::new(&board, Pruning::ALL).fill(HexPosition::of(&state));
    assert_eq!(filled.captured, [cells(&state, "c1 d1"), 0]);
}

#[test]
fn every_move_outside_the_mustplay_region_loses() {
    let mut excluded = 0;
    for state in late_positions(10, 6, 13).take(300) {
        let board = Board::<u128>::new(state.size());
        let mut analyst =
            Analyst::new(&board, Pruning { connections: true, mustplay: true, ..Pruning::NONE });
        let position = analyst.fill(HexPosition::of(&state)).position;
        if let Verdict::Open { moves, .. } = analyst.connection_verdict(&position, &mut || false) {
            for cell in (board.empty(&position) & !moves).ones() {
                assert_ne!(
                    exhaustive_winner(&state.after_unchecked(cell as u16)),
                    state.to_move(),
                    "{state:?}"
                );
                excluded += 1;
            }
        }
    }
    assert!(excluded > 20, "{excluded}");
}

#[test]
fn the_colour_of_a_dead_cell_never_matters() {
    let mut dead_cells = 0;
    for state in late_positions(6, 7, 10).take(200) {
        let (board, position) = (Board::<u128>::new(state.size()), HexPosition::of(&state));
        let empty = board.empty(&position);
        let filled =
            Analyst::new(&board, Pruning { dead: true, ..Pruning::NONE }).fill(position).position;
        for dead in (empty & !board.empty(&filled)).ones() {
            dead_cells += 1;
            let subsets =
                std::iter::successors(Some(empty), |&subset| Some(subset.checked_sub(1)? & empty));
            for stones in subsets.map(|subset| position.stones[0] | subset) {
                assert_eq!(
                    board.connects(Side::First, stones),
                    board.connects(Side::First, stones ^ u128::single(dead)),
                    "{state:?}"
                );
            }
        }
    }
    assert!(dead_cells > 100);
}

#[test]
fn a_winner_needs_no_cell_outside_the_proof() {
    let mut checked = 0;
    for state in late_positions(7, 8, 26).take(400) {
        let (board, mut position) = (Board::<u128>::new(state.size()), HexPosition::of(&state));
        let (winner, proof) = match ProofSearch::new(1 << 20, Pruning::ALL, network())
            .prove(&board, position, 1, &mut Budget::new(None))
            .unwrap()
        {
            Verdict::Won { proof, .. } => (position.mover, proof),
            Verdict::Lost { proof } => (!position.mover, proof),
            Verdict::Open { .. } => unreachable!(),
        };
        if proof.count_ones() <= 12 {
            position.stones[!winner] |= board.empty(&position) & !proof;
            assert_eq!(
                exhaustive_winner(&state_of(board.size, position)),
                winner.player(),
                "{state:?}"
            );
            checked += 1;
        }
    }
    assert!(checked > 200);
}

/// The stone is chained to the far border, and the opponent has all else and the move.
#[test]
fn every_edge_template_holds_and_needs_each_of_its_cells() {
    let board = Board::<u64>::new(8);
    let mut prover =
        ProofSearch::new(1 << 20, Pruning { templates: false, ..Pruning::ALL }, network());
    for (side, border) in Side::BOTH.into_iter().flat_map(|side| [(side, 0), (side, 1)]) {
        let templates = &board.templates[side][border];
        assert_eq!(templates.len(), 10 + 4 + 4 + 1);
        for template in templates {
            let away = RING[[[2, 5], [0, 3]][side][border]];
            let chain =
                u64::of(std::iter::successors(Some(template.cell), |&cell| board.step(cell, away)));
            let mut holds = |carrier: u64| {
                let mut stones = [board.all & !(chain | carrier); 2];
                stones[side] = chain;
                let verdict = prover.prove(
                    &board,
                    HexPosition { stones, mover: !side },
                    1,
                    &mut Budget::new(None),
                );
                matches!(verdict, Ok(Verdict::Lost { .. }))
            };
            assert!(holds(template.carrier));
            assert!(
                template.carrier.ones().all(|cell| !holds(template.carrier ^ u64::single(cell)))
            );
        }
    }
}

#[test]
fn currents_obey_ohms_law() {
    // Player 1 has two separate cells left, each of which joins the borders.
    let grid = [vec![1, 2, 1], vec![0, 2, 0], vec![1, 2, 1]];
    let position =
        HexPosition::<u128>::of(&LargeHex::from_grid(&grid, Some(2.into()), false).unwrap());
    let board = Board::new(3);
    let mut connections = Connections::new(&board);
    connections.search(&board, &position, Side::First, Pruning::NONE, &mut || false);
    let mut currents = [0.0; 9];
    let total =
        Circuit::default().flow(&connections, board.empty(&position), &mut currents, &mut || false);
    assert!(
        total > 0.0
            && (currents[3] - total / 2.0).abs() < 1e-3
            && (currents[5] - total / 2.0).abs() < 1e-3
    );
}
