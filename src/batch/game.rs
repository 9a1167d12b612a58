//! What a game adds to its rules so that arrays can follow it move by move.

use crate::games::drop::{Bitboard, Connect4, ConnectX, Custom, DropGame};
use crate::games::hex::{Hex, HexBits, LargeHex, MAX_SIZE};
use crate::games::{AnyState, BoardGame, Cell, Move, Shape};

/// A game whose moves mostly fill one cell and close no move but themselves.
pub trait Game: BoardGame + Send + Sync + 'static {
    /// Whether the board has room for an existing move, be the game over or not.
    fn is_free(&self, mv: Move) -> bool;

    /// What a legal move changes, or `None` if it may change more than one cell and itself.
    fn landing(&self, mv: Move) -> Option<Landing>;
}

/// Where a move puts its token.
#[derive(Debug, Clone, Copy)]
pub struct Landing {
    cell: Cell,
    /// Whether the board has room for the same move again.
    pub stays_free: bool,
}

impl<T: DropGame + Send + Sync + 'static> Game for T {
    #[inline(always)]
    fn is_free(&self, mv: Move) -> bool {
        self.is_open(mv.into())
    }

    #[inline(always)]
    fn landing(&self, mv: Move) -> Option<Landing> {
        let row = self.height(mv.into());
        Some(Landing { cell: (row, mv.into()), stays_free: row + 1 < self.rules().rows() })
    }
}

/// `2^16 / size`, rounded up. It finds the row of a Hex move more quickly than a division.
const RECIPROCALS: [usize; MAX_SIZE + 1] = {
    let (mut table, mut size) = ([0; MAX_SIZE + 1], 1);
    while size <= MAX_SIZE {
        table[size] = (1usize << 16).div_ceil(size);
        size += 1;
    }
    table
};

impl<B: HexBits> Game for Hex<B> {
    #[inline(always)]
    fn is_free(&self, mv: Move) -> bool {
        if mv == self.swap_move() { self.can_swap() } else { self.empty().has(mv.into()) }
    }

    #[inline(always)]
    fn landing(&self, mv: Move) -> Option<Landing> {
        // Until player 2 has a stone, a move may offer, take or forgo the swap.
        let is_plain = !self.swap_rule() || !self.stones(2).is_empty();
        let row = (usize::from(mv) * RECIPROCALS[self.size()]) >> 16;
        let cell = (row, usize::from(mv) - row * self.size());
        is_plain.then_some(Landing { cell, stays_free: false })
    }
}

/// One of the representations that an [`AnyState`] holds.
pub trait Representation: Game {
    /// The position, with its representation forgotten.
    fn into_any(self) -> AnyState;
}

macro_rules! impl_representation {
    ($($game:ty => $variant:ident),*) => {$(
        impl Representation for $game {
            #[inline]
            fn into_any(self) -> AnyState {
                AnyState::$variant(self.into())
            }
        }
    )*};
}

impl_representation!(
    Connect4 => Connect4,
    Bitboard<Custom<u64>> => Drop64,
    Bitboard<Custom<u128>> => Drop128,
    ConnectX => ConnectX,
    Hex<u128> => SmallHex,
    LargeHex => LargeHex
);

/// The position after a move that is known to be legal.
pub fn after(state: &AnyState, mv: Move) -> AnyState {
    use crate::games::State;
    crate::with_state!(state, game => game.after_unchecked(mv).into_any())
}

/// Where a cell is in an array that starts with the top row.
#[inline(always)]
fn slot(shape: Shape, (row, column): Cell) -> usize {
    (shape.rows - 1 - row) * shape.columns + column
}

/// Fills `owners` with the player on each cell, top row first.
pub fn write_owners(game: &impl BoardGame, owners: &mut [u8]) {
    for (row, line) in owners.chunks_exact_mut(game.shape().columns).rev().enumerate() {
        for (column, owner) in line.iter_mut().enumerate() {
            *owner = game.owner((row, column));
        }
    }
}

/// Fills `mask` with [`Game::is_free`] for each move.
pub fn write_mask<T: From<bool>>(game: &impl Game, mask: &mut [T]) {
    for (mv, free) in mask.iter_mut().enumerate() {
        *free = game.is_free(mv as Move).into();
    }
}

/// Makes a legal move, keeps `owners` up to date, and gives the move's [`Game::landing`].
#[inline(always)]
pub fn play_tracked(game: &mut impl Game, mv: Move, owners: &mut [u8]) -> Option<Landing> {
    let (landing, player) = (game.landing(mv), game.to_move());
    match landing {
        Some(Landing { cell, .. }) => {
            owners[slot(game.shape(), cell)] = player;
            game.play_unchecked(mv);
        }
        None => {
            game.play_unchecked(mv);
            write_owners(game, owners);
        }
    }
    landing
}
