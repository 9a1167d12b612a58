//! Learns a network from self-play, starting from nothing.
//!
//! Each generation plays games with the weights so far, and then fits them to the latest games. No step
//! looks at a clock, so a plan repeats exactly, on any number of threads and however often it is resumed.
//!
//! Gumbel search takes 12 to 96 simulations a move, and once a game is decided the priors finish it with
//! no search. The extra targets are the opponent's reply, and which side will play on each cell. In drop
//! games the solver values every position with up to 22 empty cells, and in Hex virtual connections
//! prove the result long before the stones touch.
//!
//! | Plan, in `tools/` | Weights, in `src/experts/` | Blocks and channels | Boards | On one core with VNNI |
//! | --- | --- | --- | --- | --- |
//! | `hex.plan` | `hex/learned/weights.bin` | 6 of 48 | 6×6 to 15×15 and 19×19, most often 11×11 | 101 minutes, and 485 more with AVX2 alone |
//! | `hex-proofs.plan` | `hex/learned/proofs.bin` | 4 of 32 | 6×6 to 9×9 | 8 minutes, and 70 more with AVX2 alone |
//! | `drop.plan` | `drop/learned/weights.bin` | 8 of 32 | 5×5 with three to 12×12 with six, most often 7 rows by 8 columns | 121 minutes, and 240 more with AVX2 alone |

mod backward;
mod growth;
mod gumbel;
mod learner;
mod muon;
pub mod plan;
pub(in crate::experts) mod record;
pub(in crate::experts) mod self_play;

#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::{Rng as _, SeedableRng};

use self::backward::Reversible;
use self::learner::{Learner, Sample};
use self::plan::Stage;
use self::record::Record;
use self::self_play::TrainingBoard;
use super::Weights;
use crate::error::{Error, Result};
use crate::games::Rng;

/// The losses are measured on this many new positions at most.
const MEASURED: usize = 1000;

/// A game that can be learned.
#[derive(Clone, Copy)]
pub struct Curriculum {
    /// How many cells its convolutions read.
    pub(in crate::experts) taps: usize,
    /// The board of a name in a plan.
    pub(in crate::experts) board: fn(&str) -> Option<Box<dyn TrainingBoard>>,
}

/// What a generation leaves behind.
pub struct Checkpoint {
    /// The file of the weights.
    pub weights: Vec<u8>,
    /// The file of its games.
    pub games: Vec<u8>,
    /// How many positions those have.
    pub positions: usize,
    /// The losses on their moves and values, before it learned from them.
    pub losses: [f32; 2],
}

/// A run of training.
pub struct Trainer {
    curriculum: Curriculum,
    learners: Vec<Learner>,
    weights: Option<Weights>,
    /// For each generation so far, the names of its boards and its games.
    history: Vec<(Vec<String>, Vec<Record>)>,
}

impl Trainer {
    /// A run that has learned nothing yet.
    pub fn new(curriculum: Curriculum, threads: usize) -> Self {
        let learners = (0..threads.max(1)).map(|_| Learner::new(curriculum)).collect();
        Self { curriculum, learners, weights: None, history: Vec::new() }
    }

    /// Takes the files of a [`Checkpoint`] as the next generation, in place of running it. Without
    /// its games, the later generations learn from their own alone.
    pub fn resume(&mut self, stage: &Stage, weights: &[u8], games: Option<&[u8]>) -> Result<()> {
        let (weights, games) = (
            Weights::from_bytes(weights, self.curriculum.taps)?,
            games.map_or(Ok(Vec::new()), record::read)?,
        );
        self.weights = Some(weights);
        self.history.push((stage.boards.clone(), games));
        Ok(())
    }

    /// Runs the next generation.
    pub fn advance(&mut self, stage: &Stage) -> Result<Checkpoint> {
        if let Some(name) = stage.boards.iter().find(|name| (self.curriculum.board)(name).is_none())
        {
            return Err(Error::Invalid(format!(
                "{name:?} is not a board that this game trains on"
            )));
        }
        let rng = &mut Rng::seed_from_u64(self.history.len() as u64);
        let fresh = growth::random(stage.channels, stage.blocks, self.curriculum.taps, rng);
        let old = self.weights.clone().unwrap_or_else(|| fresh.clone());
        let mut weights = growth::grown(&old, fresh);

        let (model, seed) = (Reversible::new(old), rng.next_u64());
        let games = share_out(&mut self.learners, stage.games, |learner, game| {
            let (board, rng) =
                (game % stage.boards.len(), &mut Rng::seed_from_u64(seed ^ game as u64));
            let mut records = learner.board(&stage.boards[board]).play(&model.network, stage, rng);
            records.iter_mut().for_each(|record| record.board = board);
            records
        });
        let games = games.concat();
        let file = record::write(&games);
        self.history.push((stage.boards.clone(), games));

        let new = samples(&self.history[self.history.len() - 1..]);
        let measured = new.iter().step_by(new.len().div_ceil(MEASURED).max(1));
        let count = measured.len() as f32;
        let losses = measured.fold([0.0; 2], |sums, &sample| {
            let losses = self.learners[0].learn(&model, sample, None, rng);
            [0, 1].map(|kind| sums[kind] + losses[kind] / count)
        });

        let window = samples(&self.history[self.history.len().saturating_sub(stage.window)..]);
        if window.is_empty() {
            return Err(Error::Invalid("the generations in the window played no games".into()));
        }
        let effort = (1000 * stage.thousands, stage.rate);
        learner::fit(&mut self.learners, &mut weights, &window, effort, rng);
        // The next generation starts from the file, as it does when a run is resumed.
        let weights = weights.to_bytes();
        self.weights = Some(Weights::from_bytes(&weights, self.curriculum.taps)?);
        Ok(Checkpoint { weights, games: file, positions: new.len(), losses })
    }
}

fn samples(history: &[(Vec<String>, Vec<Record>)]) -> Vec<Sample<'_>> {
    let mut samples = Vec::new();
    for (boards, games) in history {
        for game in games {
            let name = boards[game.board].as_str();
            samples.extend((0..game.targets.len()).map(|index| (name, game, index)));
        }
    }
    samples
}

/// The results of `count` jobs, in order. Each learner has a thread, which takes the next job when free.
fn share_out<T: Send>(
    learners: &mut [Learner],
    count: usize,
    job: impl Fn(&mut Learner, usize) -> T + Sync,
) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let work = |learner: &mut Learner| {
        let jobs = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        let jobs = jobs.take_while(|&index| index < count);
        jobs.map(|index| (index, job(learner, index))).collect::<Vec<_>>()
    };
    let (own, others) = learners.split_first_mut().expect("there is a thread");
    let mut results = std::thread::scope(|scope| {
        let helpers: Vec<_> = others.iter_mut().map(|other| scope.spawn(|| work(other))).collect();
        let mut results = work(own);
        results
            .extend(helpers.into_iter().flat_map(|helper| helper.join().expect("no job panics")));
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
