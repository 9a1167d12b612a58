//! What can be read off a bitboard without search: threats, safe moves and static bounds.
//!
//! A *threat* is an empty cell that would complete a line, whether or not it can be played yet.

use super::lanes::{Lane, Lanes};
use super::registers::Vector;
use crate::experts::drop::value::win;
use crate::games::Cell;
use crate::games::drop::Geometry;

/// A position that is not over, seen by the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position<B> {
    /// The stones of the player to move.
    pub mover: B,
    /// Both players' stones.
    pub filled: B,
    /// The threats of the player to move.
    pub threats: B,
    /// The other player's threats.
    pub dangers: B,
    /// The number of empty cells.
    pub empties: i32,
}

impl<B: Lane> Position<B> {
    /// The position after a stone on `cell`, which leaves its owner with `threats`.
    #[inline(always)]
    pub fn after(&self, cell: B, threats: B) -> Self {
        Self {
            mover: self.mover ^ self.filled,
            filled: self.filled | cell,
            threats: self.dangers & !cell,
            dangers: threats,
            empties: self.empties - 1,
        }
    }

    /// About how many plies are left until it is plain whether the value reaches `beta`.
    #[inline(always)]
    pub fn horizon(&self, beta: i32) -> i32 {
        self.empties - (2 * beta - 1).abs()
    }
}

/// How many counts describe a move to the move ordering.
pub const FEATURES: usize = 8;

/// What a move achieves at once. Each flag is all ones or zero in its lane.
pub struct Outlook<L> {
    /// The mover's threats afterwards.
    pub threats: L,
    /// Whether every reply loses to the mover's next stone.
    pub wins: L,
    /// Whether following up is proved to reach the value asked for.
    pub holds: L,
    /// Sets of cells whose sizes hint at how good the move is.
    pub features: [L; FEATURES],
}

/// The masks of one size of board.
#[derive(Clone, Copy)]
pub struct Grid<G: Geometry> {
    /// The size, and the length of a line.
    pub geometry: G,
    /// The cells with an even number of cells above them.
    evens: G::Word,
    /// 65,536 divided by the stride, rounded up, since a product is far quicker than a division.
    inverse_stride: u32,
}

impl<B: Lane, G: Geometry<Word = B>> Grid<G> {
    /// Works out the masks.
    pub fn new(geometry: G) -> Self {
        let rows = (0..geometry.stride() - 1).rev().step_by(2);
        Self {
            geometry,
            evens: rows.fold(B::EMPTY, |evens, row| evens | geometry.bottom().up(row)),
            inverse_stride: (1u32 << 16).div_ceil(geometry.stride()),
        }
    }

    /// The cells with an even number of cells above them.
    #[inline(always)]
    pub fn evens(&self) -> B {
        self.evens
    }

    #[inline(always)]
    fn rows(&self) -> u32 {
        self.geometry.stride() - 1
    }

    /// The spare bit above each column.
    #[inline(always)]
    fn headers(&self) -> B {
        self.geometry.board() + self.geometry.bottom()
    }

    /// The position with these stones.
    pub fn position(&self, mover: B, other: B) -> Position<B> {
        let filled = mover | other;
        Position {
            mover,
            filled,
            threats: self.threats(mover, filled),
            dangers: self.threats(other, filled),
            empties: (self.geometry.board() ^ filled).count() as i32,
        }
    }

    /// The position after a stone on `cell` that does not win.
    #[inline(always)]
    pub fn play(&self, position: &Position<B>, cell: B) -> Position<B> {
        position.after(cell, self.threats(position.mover | cell, position.filled | cell))
    }

    /// The column of a cell.
    #[inline(always)]
    pub fn column_of(&self, cell: B) -> usize {
        self.cell_at(cell.first().unwrap_or(0)).1
    }

    /// The row and column of the bit `index`.
    #[inline(always)]
    pub fn cell_at(&self, index: u32) -> Cell {
        let column = (index * self.inverse_stride) >> 16;
        ((index - column * self.geometry.stride()) as usize, column as usize)
    }

    /// The stones of the player to move, under a marker on each column: unique, and never zero.
    #[inline(always)]
    pub fn key(&self, mover: B, filled: B) -> B {
        mover | filled.plus(self.geometry.bottom())
    }

    /// A bitboard or key reflected left to right.
    #[inline(always)]
    pub fn mirror(&self, mut bits: B) -> B {
        let stride = self.geometry.stride();
        let column = B::from((1 << stride) - 1);
        let mut mirrored = B::EMPTY;
        for _ in 0..self.geometry.rules().columns() {
            mirrored = mirrored.up(stride) | bits & column;
            bits = bits.down(stride);
        }
        mirrored
    }

    /// The shifts between neighbours along the three directions that cross columns.
    #[inline(always)]
    fn crossing_steps(&self) -> [u32; 3] {
        let rows = self.rows();
        [rows, rows + 1, rows + 2]
    }

    /// The lowest bit of each line of `stones` along `step`.
    #[inline(always)]
    fn lines<L: Lanes<Lane = B>>(&self, stones: L, step: u32) -> L {
        if self.geometry.rules().num_to_win() == 4 {
            let pairs = stones & stones.down(step);
            return pairs & pairs.down(step).down(step);
        }
        let mut runs = stones;
        for _ in 1..self.geometry.rules().num_to_win() {
            runs = stones & runs.down(step);
        }
        runs
    }

    /// The empty cells that would complete a line of `stones`.
    #[inline(always)]
    pub fn threats<L: Lanes<Lane = B>>(&self, stones: L, filled: L) -> L {
        let length = self.geometry.rules().num_to_win();
        let mut cells = stones.up(1);
        for _ in 2..length {
            cells = (cells & stones).up(1);
        }
        for step in self.crossing_steps() {
            if length == 4 {
                let (before, beyond) = (stones.up(step), stones.down(step));
                let two_before = before & before.up(step);
                let two_beyond = beyond & beyond.down(step);
                cells = cells
                    | two_before & (two_before.up(step) | beyond)
                    | two_beyond & (two_beyond.down(step) | before);
            } else {
                // The starts of windows that lack at most one stone, then those windows' cells.
                let (mut whole, mut nearly, mut shifted) =
                    (stones, L::splat(self.geometry.board()), stones);
                let mut inside = L::splat(self.geometry.board());
                for _ in 1..length {
                    shifted = shifted.down(step);
                    inside = inside & inside.down(step);
                    nearly = nearly & shifted | whole;
                    whole = whole & shifted;
                }
                let mut windows = nearly & inside;
                for _ in 1..length {
                    windows = windows | windows.up(step);
                }
                cells = cells | windows;
            }
        }
        cells & (L::splat(self.geometry.board()) ^ filled)
    }

    /// The lowest empty cell of each column.
    #[inline(always)]
    pub fn playable<L: Lanes<Lane = B>>(&self, filled: L) -> L {
        filled.plus(L::splat(self.geometry.bottom())) & L::splat(self.geometry.board())
    }

    /// The moves that do not let the owner of `dangers` win with the next stone.
    #[inline(always)]
    pub fn safe_moves<L: Lanes<Lane = B>>(&self, filled: L, dangers: L) -> L {
        let playable = self.playable(filled);
        let forced = playable & dangers;
        let at_most_one = (forced & forced.minus(L::splat(B::from(1)))).where_empty();
        (forced | playable & forced.where_empty()) & at_most_one & !dangers.down(1)
    }

    /// All ones where the safe move `cell` leaves the opponent no safe reply.
    #[inline(always)]
    pub fn wins_in_two<L: Lanes<Lane = B>>(&self, position: &Position<B>, cell: L) -> L {
        let filled = L::splat(position.filled) | cell;
        self.safe_moves(filled, self.threats(L::splat(position.mover) | cell, filled)).where_empty()
    }

    /// Bounds on the value from the next two stones. If they differ, the position is one that the
    /// search accepts: the player to move cannot win at once.
    pub fn bounds(&self, position: &Position<B>) -> (i32, i32) {
        if self.playable(position.filled).intersects(position.threats) {
            (win(position.empties - 1), win(position.empties - 1))
        } else {
            (-win(position.empties - 2), win(position.empties - 3))
        }
    }

    /// The lowest bit of each line of `stones` that crosses columns.
    #[inline(always)]
    fn crossing_lines<L: Lanes<Lane = B>>(&self, stones: L) -> L {
        let [a, b, c] = self.crossing_steps();
        self.lines(stones, a) | self.lines(stones, b) | self.lines(stones, c)
    }

    /// Whether the opponent can spoil every line of the player to move, who cannot win at once.
    ///
    /// A line within a column is spoiled by blocking it at the last moment, so only the others count.
    ///
    /// With an odd number of empty cells the opponent cannot follow up everywhere, but can in one
    /// column: the rest of the board always has a move to spare, so the opponent never has to play
    /// under a cell with an odd number of cells above it, and gets each that is not yet playable.
    /// That spoils everything if all the lines need such a cell in the same column.
    #[inline(always)]
    pub fn is_spoiled<V: Vector<Lane = B>>(&self, position: &Position<B>) -> bool {
        let empty = self.geometry.board() ^ position.filled;
        let usable = position.mover | empty;
        if position.empties & 1 == 0 {
            return self.crossing_lines(usable).is_empty();
        }
        let mut playable = self.playable(position.filled);
        let deniable = empty & !playable & !self.evens;
        if !self.crossing_lines(usable ^ deniable).is_empty() {
            return false;
        }
        let mut spoiled = V::splat(B::EMPTY);
        while !playable.is_empty() {
            let column = V::splat(self.headers()).minus(V::take_lowest(&mut playable));
            let left = V::splat(usable) ^ V::splat(deniable) & column;
            spoiled = spoiled | self.crossing_lines(left).where_empty();
        }
        spoiled.any()
    }

    /// The bits of each column below its lowest bit of `marks`, and its higher marks.
    #[inline(always)]
    fn under<L: Lanes<Lane = B>>(&self, marks: L) -> L {
        (marks | L::splat(self.headers())).minus(L::splat(self.geometry.bottom()))
    }

    /// Judges the safe move `cell` (one in each lane) against the aim of a value of `beta` or more.
    ///
    /// The static bound is Allis's *claimeven*: the mover answers every stone in the same column,
    /// and so claims every other cell, counted from the top. Columns with an odd number of empty
    /// cells start with a loose cell; the mover answers one loose cell with another, and we let the
    /// opponent have them all. If the opponent cannot make a line from the rest, the mover does not
    /// lose, and wins with any line among the claimed cells.
    ///
    /// With an odd number of empty cells a loose cell would be left over. The mover then needs a
    /// threat on one of the other cells, and claims that column counting from the threat.
    #[inline(always)]
    pub fn outlook<L: Lanes<Lane = B>>(
        &self,
        position: &Position<B>,
        cell: L,
        beta: i32,
    ) -> Outlook<L> {
        let (none, cells) = (L::splat(B::EMPTY), L::splat(self.geometry.board()));
        let stones = L::splat(position.mover) | cell;
        let filled = L::splat(position.filled) | cell;
        let threats = self.threats(stones, filled);
        let replies = self.safe_moves(filled, threats);
        let playable = self.playable(filled);
        let buried = cells ^ filled ^ playable;

        let rows = self.rows();
        let mut pattern = L::splat(self.evens);
        let mut timely = pattern;
        let mut possible = !none;
        if position.empties & 1 == 0 {
            timely = !timely;
            let odd_threats = threats & buried & timely;
            let first = odd_threats & none.minus(odd_threats);
            let headers = L::splat(self.headers());
            let header = headers & !headers.minus(first);
            pattern = pattern ^ header.minus(header.down(rows));
            possible = !first.where_empty();
        }
        let claimed = pattern & buried;
        // The game ends on a claimed threat, so nobody gets the cells above one.
        let decisive = threats & claimed;
        let reachable = self.under(decisive) & !decisive & cells;
        let theirs = (cells ^ stones ^ claimed) & (reachable | filled);
        // A win is worth `beta` only if enough cells stay empty: count on those above the line.
        let spare_rows = (2 * (beta - 1)).clamp(0, rows as i32) as u32;
        let low = self.geometry.bottom().up(rows - spare_rows).minus(self.geometry.bottom());
        let ours = stones | claimed & L::splat(low);

        let mut their_lines = self.lines(theirs, 1);
        let mut our_lines = none;
        for step in self.crossing_steps() {
            let lines = self.lines(ours, step);
            // A line that runs above one of ours in the same columns comes too late.
            their_lines = their_lines | self.lines(theirs, step) & self.under(lines);
            our_lines = our_lines | lines;
        }
        let mut holds = their_lines.where_empty() & possible;
        if beta > 0 {
            holds = holds & !our_lines.where_empty();
        }

        let dangers = L::splat(position.dangers);
        let fresh = threats & !L::splat(position.threats) & !dangers.up(1);
        let features = [
            fresh & timely & buried,
            fresh & !timely & buried,
            threats & playable,
            threats & playable.up(1),
            threats & threats.up(1),
            their_lines,
            our_lines,
            replies,
        ];
        Outlook { threats, wins: replies.where_empty(), holds, features }
    }
}
