//! Estimates an 11×11 Hex position a given number of times, for `instructions.py` to count.

use std::error::Error;

use linkstone::experts::hex;
use linkstone::games::State;
use linkstone::games::hex::LargeHex;
use linkstone::search::Budget;

fn main() -> Result<(), Box<dyn Error>> {
    let count: usize = std::env::args().nth(1).ok_or("usage: estimates COUNT")?.parse()?;
    let mut state = LargeHex::new(11.into(), false)?;
    [19, 60, 49, 38, 71, 83, 62, 41].into_iter().for_each(|cell| state.play_unchecked(cell));
    for _ in 0..count {
        println!("{:.5}", hex::opinion(&state, 0, &mut Budget::new(None)).value);
    }
    Ok(())
}
