//! Games as a learner meets them: it holds one seat, and an opponent plays the others.

use rand::RngExt;

use super::{RefusedMove, claim_games};
use crate::error::{Number, Stop};
use crate::games::planes::{Dimensions, View, write_mask};
use crate::games::{AnyState, BoardGame, Move, Player, Rng, State};

use crate::with_state;

/// Given the index of an unfinished game and its position, gives a legal move, or `None` to resign.
pub type Opponent<'a, E> = dyn FnMut(usize, &AnyState, &mut Rng) -> Result<Option<Move>, E> + 'a;

/// How far an episode has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// The learner is to move.
    Playing,
    /// The game has ended with this reward, of which the learner has not been told. That lasts
    /// only if it ended before the learner's first move, since a reset has no reward.
    Decided(i8),
    /// The next step starts a new game.
    Over,
}

/// One game of a learner.
#[derive(Debug, Clone)]
pub struct Episode {
    /// The position.
    pub state: AnyState,
    /// The learner's seat.
    pub player: Player,
    /// Whether the game goes on.
    pub progress: Progress,
}

/// What one step did in one game.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Transition {
    /// 1 for a win, −1 for a loss or an illegal move, else 0.
    pub reward: i8,
    /// Whether the episode ended.
    pub terminated: bool,
    /// Whether it ended because the board had no room for the move.
    pub illegal: bool,
}

impl Episode {
    /// Lets the opponent move until the learner is to move or the game ends.
    fn await_turn<E>(
        &mut self,
        index: usize,
        opponent: &mut Opponent<E>,
        rng: &mut Rng,
    ) -> Result<(), E> {
        self.progress = loop {
            match with_state!(&self.state, game => (game.outcome(), game.to_move())) {
                (Some(outcome), _) => break Progress::Decided(outcome.reward(self.player) as i8),
                (None, mover) if mover == self.player => break Progress::Playing,
                _ => match opponent(index, &self.state, rng)? {
                    Some(mv) => self.state = self.state.after_unchecked(mv),
                    None => break Progress::Decided(1),
                },
            }
        };
        Ok(())
    }

    /// Makes the learner's move, which must exist, and the replies to it.
    fn advance<E>(
        &mut self,
        index: usize,
        mv: Move,
        opponent: &mut Opponent<E>,
        rng: &mut Rng,
    ) -> Result<Transition, E> {
        let mut illegal = false;
        if self.progress == Progress::Playing {
            illegal = !with_state!(&self.state, game => game.has_room(mv));
            if illegal {
                self.progress = Progress::Decided(-1);
            } else {
                self.state = self.state.after_unchecked(mv);
                self.await_turn(index, opponent, rng)?;
            }
        }
        let Progress::Decided(reward) = self.progress else { return Ok(Transition::default()) };
        self.progress = Progress::Over;
        Ok(Transition { reward, terminated: true, illegal })
    }
}

/// Many episodes from one start. A reset or a step that fails changes none of them.
pub struct Episodes {
    start: AnyState,
    /// How the learner sees them.
    pub view: View,
    /// The learner's seat, or `None` if one is drawn for each game.
    pub seat: Option<Player>,
    /// The games.
    pub games: Vec<Episode>,
}

impl Episodes {
    /// `size` episodes that have yet to start. `start` must not be over.
    pub fn new(
        start: AnyState,
        size: usize,
        seat: Option<Player>,
        view: View,
    ) -> Result<Self, Stop> {
        claim_games::<Episode>(size, &start, view)?;
        let player = seat.unwrap_or(1);
        let games = vec![Episode { state: start.clone(), player, progress: Progress::Over }; size];
        Ok(Self { view: view.of_game(&start), start, seat, games })
    }

    /// The sizes of one game's arrays.
    pub fn dimensions(&self) -> Dimensions {
        self.view.dimensions(&self.start)
    }

    fn working_copy(&self) -> Result<Vec<Episode>, Stop> {
        claim_games::<(Episode, Transition)>(self.games.len(), &self.start, self.view)?;
        Ok(self.games.clone())
    }

    fn begin<E>(
        &self,
        index: usize,
        opponent: &mut Opponent<E>,
        rng: &mut Rng,
    ) -> Result<Episode, E> {
        let player = self.seat.unwrap_or_else(|| rng.random_range(1..=self.dimensions().players));
        let mut episode = Episode { state: self.start.clone(), player, progress: Progress::Over };
        episode.await_turn(index, opponent, rng)?;
        Ok(episode)
    }

    /// Starts anew the games that are `chosen`.
    pub fn reset<E: From<Stop>>(
        &mut self,
        chosen: &[bool],
        opponent: &mut Opponent<E>,
        rng: &mut Rng,
    ) -> Result<(), E> {
        let mut games = self.working_copy()?;
        for (index, episode) in games.iter_mut().enumerate().filter(|&(index, _)| chosen[index]) {
            *episode = self.begin(index, opponent, rng)?;
        }
        self.games = games;
        Ok(())
    }

    /// Makes the learner's move in each game, or starts the game anew if its last step ended it.
    ///
    /// A move that does not exist is refused; one for which the board has no room loses.
    pub fn step<E: From<RefusedMove> + From<Stop>>(
        &mut self,
        moves: &[Number],
        opponent: &mut Opponent<E>,
        rng: &mut Rng,
    ) -> Result<Vec<Transition>, E> {
        for (game, (episode, &number)) in self.games.iter().zip(moves).enumerate() {
            if episode.progress == Progress::Playing {
                with_state!(&self.start, start => start.existing_move(number))
                    .map_err(|error| RefusedMove { game, error })?;
            }
        }
        let mut games = self.working_copy()?;
        let mut transitions = Vec::with_capacity(games.len());
        for (index, (episode, number)) in games.iter_mut().zip(moves).enumerate() {
            transitions.push(if episode.progress == Progress::Over {
                *episode = self.begin(index, opponent, rng)?;
                Transition::default()
            } else {
                episode.advance(index, number.0 as Move, opponent, rng)?
            });
        }
        self.games = games;
        Ok(transitions)
    }

    /// Writes what the learner sees of each game.
    pub fn observe(&self, observations: &mut [i8]) {
        let owners = &mut Vec::new();
        let observations = observations.chunks_exact_mut(self.dimensions().observation_len());
        for (episode, planes) in self.games.iter().zip(observations) {
            self.view.observe(&episode.state, episode.player, owners, planes);
        }
    }

    /// Marks the legal moves. Where the next move is ignored, any will do.
    pub fn write_masks(&self, masks: &mut [bool]) {
        let masks = masks.chunks_exact_mut(self.dimensions().moves);
        for (episode, mask) in self.games.iter().zip(masks) {
            match episode.progress {
                Progress::Playing => with_state!(&episode.state, game => write_mask(game, mask)),
                _ => mask.fill(true),
            }
        }
    }
}
