//! Plays the Hex expert with other weights or constants against the one that ships, on 11×11.
//!
//!     cargo run --release --example compare_hex -- games=200 milliseconds=20 bias=4 weights=new.bin

use std::error::Error;
use std::time::Duration;

use linkstone::experts::hex::{Expert, Tuning, Weights};
use linkstone::games::hex::LargeHex;
use linkstone::games::{Move, Rng, State};
use linkstone::search::Budget;
use rand::SeedableRng;

const NAMES: &str = "games, milliseconds, weights, exploration, bias, rave_initial, rave_final, expand_after, study_after";
/// First moves that leave the game about even. Each is played from both sides.
const OPENINGS: [Move; 18] = [0, 1, 3, 5, 12, 13, 14, 15, 16, 17, 18, 19, 21, 22, 31, 32, 43, 54];
/// A game is called once either player's value is this far from even.
const DECISIVE: f64 = 0.55;

fn main() -> Result<(), Box<dyn Error>> {
    let (mut games, mut milliseconds, mut weights, mut tuning) =
        (100, 20, Weights::shipped(), Tuning::default());
    for argument in std::env::args().skip(1) {
        match argument.split_once('=') {
            Some(("games", value)) => games = value.parse()?,
            Some(("milliseconds", value)) => milliseconds = value.parse()?,
            Some(("weights", path)) => {
                weights = Box::leak(Weights::from_bytes(&std::fs::read(path)?)?.into())
            }
            Some(("exploration", value)) => tuning.exploration = value.parse()?,
            Some(("bias", value)) => tuning.bias = value.parse()?,
            Some(("rave_initial", value)) => tuning.rave_initial = value.parse()?,
            Some(("rave_final", value)) => tuning.rave_final = value.parse()?,
            Some(("expand_after", value)) => tuning.expand_after = value.parse()?,
            Some(("study_after", value)) => tuning.study_after = value.parse()?,
            _ => return Err(format!("{argument} is not NAME=VALUE with one of: {NAMES}").into()),
        }
    }
    let (mut rng, mut wins) = (Rng::seed_from_u64(0), 0);
    for game in 0..games {
        let mut experts = [Expert::tuned(1, weights, tuning), Expert::new(1)];
        let mut state =
            LargeHex::new(11.into(), false)?.after_unchecked(OPENINGS[game / 2 % OPENINGS.len()]);
        for mover in (game..).map(|turn| turn % 2) {
            let budget = &mut Budget::new(Some(Duration::from_millis(milliseconds)));
            let search = experts[mover].search(&state, &mut rng, budget, false)?;
            if search.value.abs() > DECISIVE {
                wins += usize::from((search.value > 0.0) == (mover == 0));
                break;
            }
            state.play_unchecked(search.best);
        }
    }
    println!("the challenger won {wins} of {games}");
    Ok(())
}
