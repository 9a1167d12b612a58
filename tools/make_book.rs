//! Writes the opening book of the standard board.
//!
//!     cargo run --release --example make_book -- SOURCE src/experts/drop/book.bin
//!
//! SOURCE is `bitbully_databases/assets/book_12ply_distances.dat` from the PyPI package
//! bitbully-databases 0.0.2, by Markus Thill (MIT licence). It gives the values at ply 12; those of
//! earlier plies are backed up from them.

use std::error::Error;
use std::{env, fs};

use linkstone::experts::drop::book::{Book, DEPTH};
use linkstone::experts::drop::engine::{Grid, Position, each_cell};
use linkstone::experts::drop::value::win;
use linkstone::games::drop::Standard;

/// The earlier plies that the book stores.
const LAST_EARLY_PLY: usize = 8;

/// A record of the source: the position in four bytes, then its result in one.
///
/// From the top bit down, each column lists its stones as 10 (first player) or 11, and ends with 0.
/// The result is 0 for a draw, or else 100 less the plies to the end, negative if the first player
/// loses.
fn read_record(grid: &Grid<Standard>, [code @ .., result]: [u8; 5]) -> (Position<u64>, i32) {
    let (mut code, result) = (u32::from_be_bytes(code), i32::from(result as i8));
    let mut stones = [0; 2];
    for column in 0..7 {
        let mut cell = 1 << (7 * column);
        while code >> 31 == 1 {
            stones[(code >> 30 & 1) as usize] |= cell;
            (cell, code) = (cell << 1, code << 2);
        }
        code <<= 1;
    }
    let position = grid.position(stones[0], stones[1]);
    (position, result.signum() * win(position.empties - (100 - result.abs())))
}

/// The unfinished positions of each early ply.
fn early_positions(grid: &Grid<Standard>) -> Vec<Vec<Position<u64>>> {
    let mut plies = vec![vec![grid.position(0, 0)]];
    for ply in 0..LAST_EARLY_PLY {
        let children = |position: &Position<u64>| {
            let position = *position;
            each_cell(grid.playable(position.filled) & !position.threats)
                .map(move |cell| grid.play(&position, cell))
        };
        let mut next: Vec<_> = plies[ply].iter().flat_map(children).collect();
        next.sort_unstable_by_key(|position| (position.filled, position.mover));
        next.dedup();
        plies.push(next);
    }
    plies
}

fn main() -> Result<(), Box<dyn Error>> {
    let Ok([_, source, target]) = <[String; 3]>::try_from(env::args().collect::<Vec<_>>()) else {
        return Err("usage: make_book SOURCE TARGET".into());
    };
    let (grid, mut book) = (Grid::new(Standard), Book::blank());
    for &record in fs::read(source)?.as_chunks().0 {
        let (position, value) = read_record(&grid, record);
        if position.filled.count_ones() as usize != DEPTH {
            return Err("the source is not the 12-ply book with distances".into());
        }
        book.insert(&position, value);
    }
    for position in early_positions(&grid).iter().rev().flatten() {
        // The book sees a win at once without a slot.
        if grid.playable(position.filled) & position.threats == 0 {
            let value_of = |cell| book.value(&grid.play(position, cell)).map(|value| -value);
            let values: Option<Vec<_>> =
                each_cell(grid.playable(position.filled)).map(value_of).collect();
            let value = values.and_then(|values| values.into_iter().max());
            book.insert(position, value.ok_or("the source lacks a position")?);
        }
    }
    Ok(fs::write(target, book.0)?)
}
