//! What the network is told about a Hex position. The second player sees the board transposed.

use crate::experts::hex::board::{Cells, HexPosition, RING};
use crate::experts::hex::knowledge::Analyst;
use crate::experts::network::game::{Features, Tap};

/// A convolution reads a cell and its six neighbours: these, by mover.
pub static TAPS: [[Tap; 7]; 2] = {
    let [a, b, c, d, e, f] = RING;
    [[(0, 0), a, b, c, d, e, f], [(0, 0), c, b, a, f, e, d]]
};

/// No input tells more values apart than this.
const VALUES: u8 = 12;
/// A cell's inputs are its content, its row and its column, and four on each side's ways across.
const PER_CELL: usize = 11;
/// Lines are told apart up to this far from either border.
const NEAR_LINES: usize = 5;
const UNREACHED: u8 = 100;

/// `position` is the latest that `analyst` has filled.
pub fn describe<B: Cells>(
    analyst: &Analyst<B>,
    position: &HexPosition<B>,
    features: &mut Features,
) {
    let (board, mover) = (analyst.board, position.mover);
    let (size, empty) = (board.size, board.empty(position));
    features.reset(size, size, &TAPS[mover]);

    let mut inputs = std::mem::take(&mut features.of_cells);
    for row in 0..size {
        for column in 0..size {
            let mut cell: [u8; PER_CELL] = std::array::from_fn(|input| input as u8 * VALUES);
            cell[1 + mover as usize] += line_class(size, row);
            cell[1 + !mover as usize] += line_class(size, column);
            inputs.extend(cell);
        }
    }
    let (cells, _) = inputs.as_chunks_mut::<PER_CELL>();

    let mut shortest = [[0; 2]; 2];
    for (seat, side) in [mover, !mover].into_iter().enumerate() {
        let mut content =
            |set: B, add: usize| set.ones().for_each(|cell| cells[cell][0] += add as u8);
        content(analyst.inferior.killable_by(side) & empty, 1 << seat);
        let mut loose = position.stones[side];
        content(loose, 4 + 3 * seat);
        // All the chains that touch one border count as one.
        let mut seeds = board.borders[side].into_iter().zip(1..);
        while let Some(stone) = loose.lowest() {
            let (seed, border) = seeds.next().unwrap_or((B::single(stone), 0));
            let chain = board.flood(seed, loose);
            loose &= !chain;
            content(chain, border);
            if chain.count() > 1 {
                features.add_group(chain.ones());
            }
        }
        for (kind, doubled) in [false, true].into_iter().enumerate() {
            let [near, far] =
                [0, 1].map(|border| distances(analyst.inferior.ways_from(side, border), doubled));
            let least = empty.ones().map(|cell| near[cell] + far[cell]).min().unwrap_or(0);
            shortest[kind][seat] = least.min(UNREACHED);
            for cell in empty.ones() {
                let inputs = &mut cells[cell][3 + 4 * seat..];
                inputs[kind] += graded(near[cell] + far[cell], least);
                if doubled {
                    inputs[2] += graded(near[cell], 0);
                    inputs[3] += graded(far[cell], 0);
                }
            }
        }
    }
    let lead = |[own, opposing]: [u8; 2]| (opposing + 5).saturating_sub(own).min(10);
    let [[a, b], [c, d]] = shortest.map(|lengths| lengths.map(|length| graded(length, 0)));
    let overall = [a, b, c, d, lead(shortest[0]), lead(shortest[1])];
    let rows =
        overall.into_iter().zip(PER_CELL as u8..).map(|(value, input)| input * VALUES + value);
    features.of_board.extend(rows);
    features.of_cells = inputs;
}

/// The input for a row or a column. The middle value stands for all that are far from both borders.
fn line_class(size: usize, line: usize) -> u8 {
    let beyond = size - 1 - line;
    (if line > beyond { 2 * NEAR_LINES - beyond.min(NEAR_LINES) } else { line.min(NEAR_LINES) })
        as u8
}

/// The input for how far a distance exceeds `least`. Stones have 0.
fn graded(distance: u8, least: u8) -> u8 {
    if distance >= UNREACHED { 11 } else { 1 + (distance - least).min(9) }
}

/// The steps to each empty cell from those in `wave`, along `links`. If `doubled`, every step needs two
/// ways to take it, as the opponent would block one: van Rijswijck's two-distance.
fn distances<B: Cells>((mut wave, links): (B, &[B]), doubled: bool) -> Vec<u8> {
    let mut steps = vec![UNREACHED; links.len()];
    let (mut seen, mut once, mut twice) = (B::EMPTY, B::EMPTY, B::EMPTY);
    for step in 0..UNREACHED {
        for cell in wave.ones() {
            steps[cell] = step;
            twice |= once & links[cell];
            once |= links[cell];
        }
        seen |= wave;
        wave = if doubled { twice } else { once } & !seen;
        if wave.is_empty() {
            break;
        }
    }
    steps
}
