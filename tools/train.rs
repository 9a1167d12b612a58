//! Trains a network from nothing, by a plan.
//!
//!     cargo run --release --features training --example train -- hex tools/hex.plan FOLDER
//!     cargo run --release --features training --example train -- hex tools/hex-proofs.plan FOLDER
//!     cargo run --release --features training --example train -- drop tools/drop.plan FOLDER
//!
//! Each generation leaves its games and its weights in the folder, and a run goes on from what it finds
//! there. The last weights of those three runs are the files that ship. A number of threads may follow.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::time::Instant;

use linkstone::experts::network::training::{Checkpoint, Trainer, plan};
use linkstone::experts::{drop, hex};

const USAGE: &str = "usage: train hex|drop PLAN FOLDER [THREADS]";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [game, plan, folder, rest @ ..] = arguments.as_slice() else { return Err(USAGE.into()) };
    let subject = match game.as_str() {
        "hex" => hex::SUBJECT,
        "drop" => drop::SUBJECT,
        _ => return Err(USAGE.into()),
    };
    let cores = std::thread::available_parallelism()?.get();
    let threads = rest.first().map_or(Ok(cores), |threads| threads.parse())?;
    let stages = plan::parse(&fs::read_to_string(plan)?)?;
    let generations = stages.iter().flat_map(|stage| std::iter::repeat_n(stage, stage.generations));
    let mut trainer = Trainer::new(subject, threads);
    fs::create_dir_all(folder)?;
    for (number, stage) in (1..).zip(generations) {
        let path = |kind| Path::new(folder).join(format!("{number:03}.{kind}"));
        if path("weights").exists() {
            trainer.resume(stage, &fs::read(path("weights"))?, &fs::read(path("games"))?)?;
            continue;
        }
        let start = Instant::now();
        let Checkpoint { weights, games, positions, losses } = trainer.advance(stage)?;
        fs::write(path("games"), games)?;
        // The weights appear last and whole, so a run may be stopped at any moment.
        fs::write(path("partial"), weights)?;
        fs::rename(path("partial"), path("weights"))?;
        let seconds = start.elapsed().as_secs_f32();
        println!("{number}: {positions} positions, losses {losses:.4?}, {seconds:.1} s");
    }
    Ok(())
}
