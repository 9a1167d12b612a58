//! The opening book of the standard board: exact values up to twelve stones.
//!
//! It stores no keys. Every way to stack a ply's stones, half of each colour, has its own slot, up
//! to reflection; the slots of positions that play cannot reach say so. Plies 9 to 11 are left out
//! and found by looking ahead to ply 12. `tools/make_book.rs` writes the file.
//!
//! It lies inside the compiled extension, and only the pages that are asked for are read into memory.

use std::sync::LazyLock;

use super::engine::{Grid, Position, each_cell};
use super::value::win;
use crate::games::drop::Standard;

/// The most stones that a position in the book has.
pub const DEPTH: usize = 12;

/// The start of the file: its name and the version of its layout.
const MAGIC: &[u8] = b"linkstone book 1";

/// How many bits a slot has at `ply`, or `None` if that ply is not stored.
fn width(ply: usize) -> Option<usize> {
    match ply {
        0..=8 => Some(6),
        DEPTH => Some(5),
        _ => None,
    }
}

/// In how many ways `k` of `n` things can be chosen.
fn binomial(n: usize, k: usize) -> usize {
    (0..k).fold(1, |ways, chosen| ways * n.saturating_sub(chosen) / (chosen + 1))
}

/// Appends, in ascending order, each outline of `stones` more stones in `columns` more columns.
fn list_outlines(filled: u64, columns: usize, stones: usize, outlines: &mut Vec<u64>) {
    if columns == 0 {
        return outlines.push(filled);
    }
    for height in stones.saturating_sub(6 * (columns - 1))..=stones.min(6) {
        list_outlines(filled << 7 | ((1 << height) - 1), columns - 1, stones - height, outlines);
    }
}

/// Where the slots of one ply lie.
struct Layer {
    /// The sets of filled cells, each no greater than its reflection.
    outlines: Vec<u64>,
    first_bit: usize,
}

/// Where each position's slot lies.
struct BookLayout {
    grid: Grid<Standard>,
    layers: Vec<Layer>,
    binomials: [[usize; DEPTH + 1]; DEPTH + 1],
    bytes: usize,
}

static LAYOUT: LazyLock<BookLayout> = LazyLock::new(|| {
    let grid = Grid::new(Standard);
    let mut next_bit = 8 * MAGIC.len();
    let mut layers = Vec::new();
    for ply in 0..=DEPTH {
        let mut layer = Layer { outlines: Vec::new(), first_bit: next_bit };
        if let Some(width) = width(ply) {
            list_outlines(0, 7, ply, &mut layer.outlines);
            layer.outlines.retain(|&outline| outline <= grid.mirror(outline));
            next_bit += layer.outlines.len() * binomial(ply, ply / 2) * width;
        }
        layers.push(layer);
    }
    let binomials = std::array::from_fn(|n| std::array::from_fn(|k| binomial(n, k)));
    // A spare byte lets every slot be read as part of a pair.
    BookLayout { grid, layers, binomials, bytes: next_bit / 8 + 2 }
});

impl BookLayout {
    /// The first bit and the width of a position's slot, if it has one.
    fn slot(&self, mut mover: u64, mut filled: u64) -> Option<(usize, usize)> {
        let ply = filled.count_ones() as usize;
        let width = width(ply)?;
        if mover.count_ones() as usize != ply / 2 {
            return None;
        }
        let (mirrored_mover, mirrored) = (self.grid.mirror(mover), self.grid.mirror(filled));
        if (mirrored, mirrored_mover) < (filled, mover) {
            (mover, filled) = (mirrored_mover, mirrored);
        }
        let (layer, choose) = (&self.layers[ply], &self.binomials);
        let outline = layer.outlines.binary_search(&filled).ok()?;
        let place = |cell: u64| (filled & (cell - 1)).count_ones() as usize;
        let colouring: usize =
            each_cell(mover).zip(1..).map(|(cell, nth)| choose[place(cell)][nth]).sum();
        Some((layer.first_bit + (outline * choose[ply][ply / 2] + colouring) * width, width))
    }
}

/// The bytes of a book. A slot holds 0 for "unknown", or a value offset by half its range.
#[derive(Clone, Copy)]
pub struct Book<Bytes>(pub Bytes);

/// The book that ships. Its pages are read from disk only when they are asked about.
pub static BOOK: Book<&[u8]> = Book(include_bytes!("book.bin"));

impl Book<Vec<u8>> {
    /// A book that knows nothing yet.
    pub fn blank() -> Self {
        let mut bytes = MAGIC.to_vec();
        bytes.resize(LAYOUT.bytes, 0);
        Self(bytes)
    }

    /// Writes down a position's value, if its ply is one that is stored.
    pub fn insert(&mut self, position: &Position<u64>, value: i32) {
        if let Some((bit, width)) = LAYOUT.slot(position.mover, position.filled) {
            let code = value + (1 << (width - 1));
            assert!((1..1 << width).contains(&code), "{value} does not fit a slot");
            let [low, high] = ((code as u16) << (bit % 8)).to_le_bytes();
            self.0[bit / 8] |= low;
            self.0[bit / 8 + 1] |= high;
        }
    }
}

impl<Bytes: AsRef<[u8]>> Book<Bytes> {
    /// The exact value of a position, if the book has it or can work it out.
    pub fn value(&self, position: &Position<u64>) -> Option<i32> {
        let ply = position.filled.count_ones() as usize;
        if ply > DEPTH {
            return None;
        }
        let grid = &LAYOUT.grid;
        if grid.playable(position.filled) & position.threats != 0 {
            return Some(win(position.empties - 1));
        }
        if width(ply).is_none() {
            let mut moves = each_cell(grid.safe_moves(position.filled, position.dangers));
            return moves.try_fold(-win(position.empties - 2), |best, cell| {
                Some(best.max(-self.value(&grid.play(position, cell))?))
            });
        }
        let (bit, width) = LAYOUT.slot(position.mover, position.filled)?;
        let pair = self.0.as_ref()[bit / 8..].first_chunk()?;
        let code = i32::from(u16::from_le_bytes(*pair) >> (bit % 8)) & ((1 << width) - 1);
        (code != 0).then(|| code - (1 << (width - 1)))
    }

    /// A lower bound for a position one stone past the book, from the positions that lead to it.
    pub fn floor(&self, position: &Position<u64>) -> Option<i32> {
        if position.filled.count_ones() as usize != DEPTH + 1 {
            return None;
        }
        let other = position.mover ^ position.filled;
        let tops = other & !(position.filled >> 1);
        each_cell(tops)
            .filter_map(|cell| {
                Some(-self.value(&LAYOUT.grid.position(other ^ cell, position.mover))?)
            })
            .max()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experts::drop::solver::root;
    use crate::games::drop::Connect4;
    use crate::games::{Outcome, State};

    /// Counts the positions that the first player wins, draws and loses at each ply, against the
    /// published figures.
    fn check_counts(plies: usize) {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/connect4-plies.csv");
        let Ok(table) = std::fs::read_to_string(path) else {
            // The harness hides what `eprintln!` prints in a test that passes, but not this.
            let note =
                b"SKIPPED the book's counts: the public test files are not in ../shared/data\n";
            return std::io::Write::write_all(&mut std::io::stderr(), note).unwrap();
        };
        let mut states = vec![Connect4::new(Standard)];
        for (ply, line) in table.lines().skip(1).take(plies + 1).enumerate() {
            if ply > 0 {
                let children = |&state: &Connect4| {
                    state.legal_moves().into_iter().map(move |mv| state.after_unchecked(mv))
                };
                states = states.iter().flat_map(children).collect();
                states.sort_unstable_by_key(|state| (state.occupied(), state.stones(1)));
                states.dedup();
            }
            let mut counts = [0; 3];
            for state in &states {
                let result = state.outcome().map_or_else(
                    || {
                        BOOK.value(&root(state).1).unwrap().signum()
                            * if ply % 2 == 0 { 1 } else { -1 }
                    },
                    |outcome: Outcome| outcome.reward(1),
                );
                counts[(1 - result) as usize] += 1;
            }
            let [won, drawn, lost] = counts;
            assert!(
                line.starts_with(&format!("{ply},{won},{drawn},{lost},")),
                "{line}: {counts:?}"
            );
        }
    }

    #[test]
    fn the_counts_of_results_are_right_to_ply_8() {
        check_counts(8);
    }

    #[test]
    #[ignore = "slow: `make test-slow` runs it"]
    fn the_counts_of_results_are_right_to_ply_12() {
        check_counts(DEPTH);
    }

    #[test]
    fn the_file_has_this_layout_and_fits_five_megabytes() {
        assert!(BOOK.0.starts_with(MAGIC));
        assert_eq!(BOOK.0.len(), LAYOUT.bytes);
        assert!(BOOK.0.len() <= 5_000_000);
    }
}
