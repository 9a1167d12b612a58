//! From a Python state to the Rust position inside it, and back.

use pyo3::prelude::*;
use pyo3::types::PyType;
use pyo3::{PyTypeInfo, intern};

use super::attributes::Attributes;
use super::connect4::PyConnect4;
use super::game_board::{BaseGameBoard, GameBoard, GameBoardMem};
use super::hex_state::HexState;
use super::state::BaseState;
use crate::bindings::Object;
use crate::bindings::errors::{InputTypeError, wrong_type};
use crate::games::drop::DropGame;
use crate::games::{AnyState, BoardGame};

/// The members that make an object a game.
pub const RULE_MEMBERS: [&str; 5] = ["to_move", "legal_moves", "after", "is_over", "won_by"];

/// Which of our classes a state is an instance of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Connect4,
    GameBoard,
    GameBoardMem,
    Hex,
}

impl Kind {
    fn class(self, py: Python<'_>) -> Bound<'_, PyType> {
        match self {
            Self::Connect4 => py.get_type::<PyConnect4>(),
            Self::GameBoard => py.get_type::<GameBoard>(),
            Self::GameBoardMem => py.get_type::<GameBoardMem>(),
            Self::Hex => py.get_type::<HexState>(),
        }
    }

    /// Whether `state` is of this very class, with no Python subclass in between.
    #[inline(always)]
    pub fn is_exactly(self, state: &Object<'_>) -> bool {
        match self {
            Self::Connect4 => true,
            Self::GameBoard => state.is_exact_instance_of::<GameBoard>(),
            Self::GameBoardMem => state.is_exact_instance_of::<GameBoardMem>(),
            Self::Hex => state.is_exact_instance_of::<HexState>(),
        }
    }
}

/// A position that one of our classes holds.
pub trait Wrapped: BoardGame {
    /// A new object of our class for `kind`.
    fn wrap(self, py: Python<'_>, kind: Kind) -> PyResult<Object<'_>>;

    /// A new object of `class`, which is our class for `kind` or a subclass. No `__init__` runs.
    fn wrap_as<'py>(self, class: &Bound<'py, PyType>, kind: Kind) -> PyResult<Object<'py>>;

    /// A new object with the class and the attributes of `template`.
    #[inline(always)]
    fn wrap_like<'py>(self, template: &Bound<'py, BaseState>) -> PyResult<Object<'py>> {
        let kind = template.get().kind;
        if kind.is_exactly(template) {
            self.wrap(template.py(), kind)
        } else {
            self.wrap_like_subclass(template)
        }
    }

    /// [`Wrapped::wrap_like`] for a `template` whose class is written in Python.
    #[inline(never)]
    fn wrap_like_subclass<'py>(self, template: &Bound<'py, BaseState>) -> PyResult<Object<'py>> {
        let object = self.wrap_as(&template.get_type(), template.get().kind)?;
        Attributes::of(template)?.give_to(&object)?;
        Ok(object)
    }
}

/// `T.__new__(class)`, which bypasses whatever constructor the subclass has.
pub fn blank_instance<'py, T: PyTypeInfo>(class: &Bound<'py, PyType>) -> PyResult<Object<'py>> {
    let py = class.py();
    py.get_type::<T>().call_method1(intern!(py, "__new__"), (class,))
}

/// Evaluates `$body` with `$game` bound to the position in a `&Bound<BaseState>`.
///
/// By default `$game` is borrowed, so `$body` must run no Python code, and a board that holds a
/// token of no player is refused. `owned` gives a copy; `any` takes such a board too.
macro_rules! with_game {
    ($state:expr, $game:ident => $body:expr) => {
        with_game!(@ $state, true, held => &held.0, $game => $body)
    };
    ($state:expr, any owned $game:pat => $body:expr) => {
        with_game!(@ $state, false, held => { let copy = Clone::clone(&held.0); drop(held); copy }, $game => $body)
    };
    ($state:expr, any $game:ident => $body:expr) => {
        with_game!(@ $state, false, held => &held.0, $game => $body)
    };
    ($state:expr, owned $game:pat => $body:expr) => {
        with_game!(@ $state, true, held => { let copy = Clone::clone(&held.0); drop(held); copy }, $game => $body)
    };
    (@ $state:expr, $strict:expr, $held:ident => $take:expr, $game:pat => $body:expr) => {{
        use $crate::bindings::states::native::Kind;
        let state: &pyo3::Bound<'_, $crate::bindings::states::state::BaseState> = $state;
        match state.get().kind {
            Kind::Connect4 => {
                let $held = state.cast::<$crate::bindings::states::connect4::PyConnect4>()?.try_borrow()?;
                let $game = $take;
                $body
            }
            Kind::GameBoard | Kind::GameBoardMem => {
                let $held = state.cast::<$crate::bindings::states::game_board::BaseGameBoard>()?.try_borrow()?;
                if $strict {
                    $held.check_tokens()?;
                }
                let $game = $take;
                $body
            }
            Kind::Hex => {
                let $held = state.cast::<$crate::bindings::states::hex_state::HexState>()?.try_borrow()?;
                $crate::with_hex!($take, $game => $body)
            }
        }
    }};
}
pub(crate) use with_game;

/// A copy of the position in its fastest form, for searching.
pub fn narrowest(state: &Bound<'_, BaseState>) -> PyResult<AnyState> {
    Ok(with_game!(state, game => game.into()))
}

/// The way back from [`narrowest`], for a position that follows from `start`. It gets the class, the
/// tokens and the attributes of `start`.
pub fn wrap_later<'py>(state: &AnyState, start: &Bound<'py, BaseState>) -> PyResult<Object<'py>> {
    use AnyState::*;
    match state {
        SmallHex(game) => game.wrap_like(start),
        LargeHex(game) => game.wrap_like(start),
        Connect4(game) if start.get().kind == Kind::Connect4 => game.wrap_like(start),
        Connect4(_) | Drop64(_) | Drop128(_) | ConnectX(_) => {
            let mut board = start.cast::<BaseGameBoard>()?.try_borrow()?.0.clone();
            for (row, column) in board.shape().cells() {
                let owner = crate::with_state!(state, game => game.owner((row, column)));
                if owner != 0 && board.height(column) == row {
                    board.place(board.tokens().of_player(owner), column.into())?;
                }
            }
            board.wrap_like(start)
        }
    }
}

/// The first rule of play that a subclass of ours overrides.
pub fn overridden_rule(state: &Bound<'_, BaseState>) -> PyResult<Option<&'static str>> {
    let kind = state.get().kind;
    if !kind.is_exactly(state) {
        let (class, ours) = (state.get_type(), kind.class(state.py()));
        for name in RULE_MEMBERS {
            if !class.getattr(name)?.is(ours.getattr(name)?) {
                return Ok(Some(name));
            }
        }
    }
    Ok(None)
}

/// Whether `state` is one of our states, or of a subclass that overrides no rule of play.
#[pyfunction]
pub fn has_own_rules(state: &Object<'_>) -> PyResult<bool> {
    state.cast().map_or(Ok(false), |state| Ok(overridden_rule(state)?.is_none()))
}

/// Returns `state` if it plays by our rules, or else raises the `TypeError` for `purpose`.
#[pyfunction]
pub fn require_own_rules<'py>(
    state: &Object<'py>,
    purpose: &str,
) -> PyResult<Bound<'py, BaseState>> {
    let Ok(ours) = state.cast::<BaseState>() else {
        let name = format!("{purpose} needs linkstone's own rules, so the state");
        return Err(wrong_type(&name, "a Connect4, GameBoard, GameBoardMem or HexState", state));
    };
    match overridden_rule(ours)? {
        None => Ok(ours.clone()),
        Some(rule) => Err(InputTypeError::new_err(format!(
            "{purpose} needs linkstone's own rules, but {} overrides {rule}",
            state.get_type().name()?
        ))),
    }
}

/// A private copy of a state that must play by our rules for `purpose`.
pub fn snapshot<'py>(state: &Object<'py>, purpose: &str) -> PyResult<Bound<'py, BaseState>> {
    Ok(BaseState::copy(&require_own_rules(state, purpose)?)?.cast_into()?)
}
