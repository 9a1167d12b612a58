//! Columns and boards as text.

use crate::error::{Error, MoveError, Number, Result, excerpt};
use crate::games::{BoardGame, Cell, Move, Shape};

pub(super) fn parse_column(text: &str) -> Result<Number, MoveError> {
    Number::parse(text).ok_or_else(|| MoveError::unreadable(text, "a column number"))
}

/// The column numbers in `words`, lazily, so that a caller can stop at the first bad one.
///
/// Digits that run together are one move each. Sites that write them so count from 1 and we count
/// from 0, so they are read only when the user has said which (`numbering_given`).
pub fn split_columns<'a>(
    words: impl Iterator<Item = &'a str> + Clone,
    columns: usize,
    numbering_given: bool,
) -> Result<impl Iterator<Item = Result<Number, MoveError>>> {
    let digit_each = numbering_given && columns <= 9;
    let is_run = |word: &str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_column = |word: &str| {
        let limit = columns + usize::from(numbering_given);
        !word.starts_with('0') && Number::parse(word).and_then(|n| n.below(limit)).is_some()
    };
    if let [word] = words.clone().take(2).collect::<Vec<_>>()[..]
        && !digit_each
        && is_run(word)
        && !is_column(word)
    {
        let remedy = match columns {
            ..=9 => "say whether the leftmost column is first_column=0 or first_column=1, or put",
            _ => "with more than nine columns, put",
        };
        let word = excerpt(word);
        return Err(Error::Invalid(format!(
            "{word:?} is ambiguous: {remedy} spaces between the moves"
        )));
    }
    Ok(words.flat_map(move |word| {
        let width = if digit_each && is_run(word) { 1 } else { word.len() };
        (0..word.len()).step_by(width).map(move |at| parse_column(&word[at..at + width]))
    }))
}

/// [`BoardGame::check_move`] for columns numbered from `first`, in errors too.
pub fn check_column(
    game: &impl BoardGame,
    column: Number,
    first: usize,
) -> Result<Move, MoveError> {
    game.check_move(Number(column.0.saturating_sub(first as i128))).map_err(|error| match error {
        MoveError::NoSuchColumn { last, .. } => {
            MoveError::NoSuchColumn { column, first, last: last + first }
        }
        MoveError::ColumnFull(full) => MoveError::ColumnFull(full + first),
        other => other,
    })
}

/// A board as the `GameBoard` API prints it: column numbers, then the rows from the top.
pub fn draw_board<E>(
    shape: Shape,
    token_at: impl Fn(Cell) -> Result<char, E>,
) -> Result<String, E> {
    let mut text: String = (0..shape.columns).map(|column| format!("|{column:>2}")).collect();
    for row in (0..shape.rows).rev() {
        text.push_str("|\n");
        for column in 0..shape.columns {
            text.extend(['|', token_at((row, column))?, ' ']);
        }
    }
    Ok(text + "|\n")
}
