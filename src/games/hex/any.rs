//! A Hex position in the narrowest set that holds it.

use super::{Hex, LargeHex};

/// A Hex position of any size.
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a box would cost an allocation for each move")]
pub enum AnyHex {
    /// Up to 11×11.
    Small(Hex<u128>),
    /// Larger.
    Large(LargeHex),
}

/// Evaluates `$body` with `$game` bound to the position in an `AnyHex`, or in a reference to one.
#[macro_export]
macro_rules! with_hex {
    ($any:expr, $game:pat => $body:expr) => {
        match $any {
            $crate::games::hex::AnyHex::Small($game) => $body,
            $crate::games::hex::AnyHex::Large($game) => $body,
        }
    };
}

impl From<Hex<u128>> for AnyHex {
    #[inline(always)]
    fn from(game: Hex<u128>) -> Self {
        Self::Small(game)
    }
}

impl From<LargeHex> for AnyHex {
    #[inline]
    fn from(game: LargeHex) -> Self {
        game.to_bits().map_or(Self::Large(game), Self::Small)
    }
}
