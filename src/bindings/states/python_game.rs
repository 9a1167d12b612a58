//! A game written in Python, as a [`State`].

use std::cell::OnceCell;
use std::rc::Rc;

use pyo3::intern;
use pyo3::prelude::*;
use rand::RngExt;

use super::native::RULE_MEMBERS;
use crate::bindings::Object;
use crate::bindings::arguments::integer;
use crate::bindings::errors::{InputError, InputTypeError, describe, wrong_type};
use crate::bindings::interrupts::Failure;
use crate::games::{Move, Outcome, Player, Rng, State};

/// A game that goes on for longer is taken never to end.
const MAX_PLIES: u32 = 100_000;

/// Move `i` is item `i` of the object's `legal_moves()`, so its own moves may be anything.
///
/// A [`State`] cannot fail. When the object raises, the exception goes to [`PythonGame::failure`]
/// and every move from then on ends the game, which winds the search up.
#[derive(Clone)]
pub struct PythonGame<'py> {
    pub object: Object<'py>,
    to_move: Player,
    outcome: Option<Outcome>,
    /// Asked for only when needed, since most positions of a search are leaves.
    moves: Rc<OnceCell<Vec<Object<'py>>>>,
    plies: u32,
    /// Where the exceptions of this game and all its successors go.
    pub failure: Failure,
}

fn read_player(name: &str, value: &Object<'_>) -> PyResult<Player> {
    Ok(integer(name, value)?.within(name, 1..=Player::MAX)?)
}

/// Refuses an object that lacks a member of the protocol.
fn check_members(name: &str, object: &Object<'_>) -> PyResult<()> {
    for member in RULE_MEMBERS {
        if !object.hasattr(member)? {
            let expected =
                format!("a game state with {} (it has no {member})", RULE_MEMBERS.join(", "));
            return Err(wrong_type(name, &expected, object));
        }
    }
    Ok(())
}

impl<'py> PythonGame<'py> {
    /// Reads the first position of a search.
    pub fn new(object: &Object<'py>) -> PyResult<Self> {
        check_members("state", object)?;
        let game = Self::read(object.clone(), 0, Failure::default())?;
        game.moves();
        game.failure.clone().or_ok(game)
    }

    fn read(object: Object<'py>, plies: u32, failure: Failure) -> PyResult<Self> {
        let py = object.py();
        let is_over = object.getattr(intern!(py, "is_over"))?;
        if is_over.is_callable() {
            return Err(wrong_type("is_over", "an attribute or a @property", &is_over));
        }
        let (to_move, outcome) = if is_over.is_truthy()? {
            let winner =
                Some(object.getattr(intern!(py, "won_by"))?).filter(|winner| !winner.is_none());
            let winner = winner.map(|winner| read_player("won_by", &winner)).transpose()?;
            (0, Some(winner.map_or(Outcome::Draw, Outcome::Win)))
        } else {
            (read_player("to_move", &object.getattr(intern!(py, "to_move"))?)?, None)
        };
        Ok(Self { object, to_move, outcome, moves: Rc::default(), plies, failure })
    }

    /// The object's own form of a move.
    pub fn move_object(&self, mv: Move) -> PyResult<&Object<'py>> {
        self.moves().get(usize::from(mv)).ok_or_else(|| {
            InputError::new_err(format!(
                "the same moves led to different legal_moves() at {}: a game must not depend on \
                 chance, and after() must not change the state that it is called on",
                describe(&self.object)
            ))
        })
    }

    fn moves(&self) -> &[Object<'py>] {
        self.moves.get_or_init(|| match self.outcome {
            Some(_) => Vec::new(),
            None => self.failure.catch(self.read_moves()).unwrap_or_default(),
        })
    }

    fn read_moves(&self) -> PyResult<Vec<Object<'py>>> {
        let moves = self.object.call_method0(intern!(self.object.py(), "legal_moves"))?;
        let items =
            moves.try_iter().map_err(|_| wrong_type("legal_moves()", "a sequence", &moves))?;
        let moves: Vec<_> = items.take(usize::from(Move::MAX) + 1).collect::<PyResult<_>>()?;
        if (1..=usize::from(Move::MAX)).contains(&moves.len()) {
            return Ok(moves);
        }
        Err(InputError::new_err(format!(
            "while is_over is false, legal_moves() must have 1 to {} moves, but {} has {}",
            Move::MAX,
            describe(&self.object),
            if moves.is_empty() { "none" } else { "more" }
        )))
    }

    fn try_after(&self, mv: Move) -> PyResult<Self> {
        if self.plies == MAX_PLIES {
            return Err(InputError::new_err(format!(
                "a game must end within {MAX_PLIES} moves, but at {} it had not",
                describe(&self.object)
            )));
        }
        let next = self
            .object
            .call_method1(intern!(self.object.py(), "after"), (self.move_object(mv)?,))?;
        if next.is(&self.object) {
            return Err(InputTypeError::new_err(
                "after() must return a new state, not the same object",
            ));
        }
        if !next.get_type().is(self.object.get_type()) {
            check_members("the result of after()", &next)?;
        }
        Self::read(next, self.plies + 1, self.failure.clone())
    }
}

impl State for PythonGame<'_> {
    fn to_move(&self) -> Player {
        self.to_move
    }

    fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    fn push_legal_moves(&self, moves: &mut Vec<Move>) {
        moves.extend(0..self.moves().len() as Move);
    }

    fn play_unchecked(&mut self, mv: Move) {
        let next = (!self.failure.happened()).then(|| self.failure.catch(self.try_after(mv)));
        match next {
            Some(Ok(next)) => *self = next,
            _ => self.outcome = Some(Outcome::Draw),
        }
    }

    fn random_move(&self, rng: &mut Rng) -> Move {
        rng.random_range(0..self.moves().len().max(1) as u32) as Move
    }
}
