//! Moves that take no search: the two ends of a game.

use super::board::{Board, Cells, HexPosition, Side};

/// The move that presses home a proved win. Without a `key` any move keeps the win, so this takes
/// one that shortens the way through the cells of the `proof`.
pub fn convert<B: Cells>(
    board: &Board<B>,
    position: &HexPosition<B>,
    key: Option<usize>,
    proof: B,
) -> usize {
    let at_once = board.winning_cells(position, position.mover).lowest();
    at_once.or(key).unwrap_or_else(|| on_the_way(board, position, position.mover, proof))
}

/// A move in the way of an opponent who wins by `proof`.
pub fn obstruct<B: Cells>(board: &Board<B>, position: &HexPosition<B>, proof: B) -> usize {
    let opponent = !position.mover;
    let at_once = board.winning_cells(position, opponent).lowest();
    at_once.unwrap_or_else(|| on_the_way(board, position, opponent, proof))
}

/// An empty cell on the shortest path of `side` through `proof`: the best one for the other side.
fn on_the_way<B: Cells>(
    board: &Board<B>,
    position: &HexPosition<B>,
    side: Side,
    proof: B,
) -> usize {
    let empty = board.empty(position);
    let mut confined = *position;
    confined.stones[!side] |= empty & !proof;
    let detours = [
        board.detours(&confined, side),
        board.detours(position, side),
        board.detours(position, !side),
    ];
    empty
        .ones()
        .min_by_key(|&cell| detours.each_ref().map(|detours| detours[cell]))
        .expect("the game is not over")
}

/// A first move that usually leaves the game about even, for a player whose opponent may swap: near an
/// acute corner.
pub fn fair_opening(size: usize) -> usize {
    match size {
        ..=2 => size - 1,
        3..=4 => 2 * size - 1,
        _ => 2 * size - 3,
    }
}

/// The first moves that differ by more than a half turn of the board, [`fair_opening`] first.
pub fn openings(size: usize) -> impl Iterator<Item = usize> {
    let fair = fair_opening(size).min(size * size - 1 - fair_opening(size));
    std::iter::once(fair).chain((0..(size * size).div_ceil(2)).filter(move |&cell| cell != fair))
}
