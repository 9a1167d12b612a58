//! Observations: `[row][column][plane]`, top row first. Plane 0 marks the viewer's tokens, and the
//! other planes those of the players who follow, in turn order.

use super::game::{write_mask, write_owners};
use crate::games::{AnyState, BoardGame, Player, Shape};
use crate::with_state;

/// The cells that fill a vector register on every machine.
const BLOCK: usize = 16;

/// The sizes of one game's arrays.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dimensions {
    /// The size of the board.
    pub shape: Shape,
    /// How many players, and so planes, there are.
    pub players: Player,
    /// The length of a mask.
    pub moves: usize,
}

impl Dimensions {
    /// The sizes for the game of `state`.
    pub fn of(state: &AnyState) -> Self {
        with_state!(state, game => Self {
            shape: game.shape(),
            players: game.num_players(),
            moves: game.num_moves(),
        })
    }

    /// The length of an observation.
    #[inline(always)]
    pub fn observation_len(self) -> usize {
        self.shape.area() * usize::from(self.players)
    }

    /// The shape of `games` observations.
    pub fn observations(self, games: usize) -> [usize; 4] {
        [games, self.shape.rows, self.shape.columns, self.players.into()]
    }
}

/// Fills `planes` with what `viewer` sees of a board whose cells have these `owners`.
#[inline(always)]
pub fn write_planes(owners: &[Player], viewer: Player, players: Player, planes: &mut [i8]) {
    if let (2, Some(last), Some(last_planes)) =
        (players, owners.last_chunk(), planes.last_chunk_mut())
    {
        // The last block overlaps the one before, which beats finishing cell by cell.
        *last_planes = two_planes(last, viewer);
        for (block, planes) in owners.as_chunks().0.iter().zip(planes.as_chunks_mut().0) {
            *planes = two_planes(block, viewer);
        }
    } else {
        any_planes(owners, viewer, players, planes);
    }
}

/// Compiles to a few vector instructions.
#[inline(always)]
fn two_planes(owners: &[Player; BLOCK], viewer: Player) -> [i8; 2 * BLOCK] {
    let mut planes = [0; 2 * BLOCK];
    for cell in 0..BLOCK {
        planes[2 * cell] = (owners[cell] == viewer).into();
        planes[2 * cell + 1] = (owners[cell] == 3 - viewer).into();
    }
    planes
}

fn any_planes(owners: &[Player], viewer: Player, players: Player, planes: &mut [i8]) {
    planes.fill(0);
    for (cell, &owner) in planes.chunks_exact_mut(players.into()).zip(owners) {
        if owner != 0 {
            let plane = if owner < viewer { owner + players - viewer } else { owner - viewer };
            cell[usize::from(plane)] = 1;
        }
    }
}

/// Fills `planes` with what `viewer` sees of one position. `owners` is room to work in.
pub fn write_observation(
    state: &AnyState,
    viewer: Player,
    owners: &mut Vec<Player>,
    planes: &mut [i8],
) {
    let Dimensions { shape, players, .. } = Dimensions::of(state);
    owners.resize(shape.area(), 0);
    with_state!(state, game => write_owners(game, owners));
    write_planes(owners, viewer, players, planes);
}

/// Marks the moves for which the board has room, be the game over or not.
pub fn write_free_moves<T: From<bool>>(state: &AnyState, mask: &mut [T]) {
    with_state!(state, game => write_mask(game, mask));
}
