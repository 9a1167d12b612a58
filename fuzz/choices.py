"""A fuzzer's bytes as a series of choices, and the damage that they do to text and data."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any, TypeVar

T = TypeVar("T")

MAX_BYTES = 256

_ODD_TEXT = (
    *" \t\r\n\0,;-+.#%\\\"'0é²٣İſ●\U0001f600\xa0\x1c\x85\u2028\ufeff\ud800",
    *("", "\r\n", "9" * 40, "9" * 5000),
)
_ODD_VALUES = (
    *(None, True, False, -1, 0, 1, 2, 3, 4, 7, 26, 27, 100, 101, 127, -128, 255, 256),
    *(2**31, 2**32, 2**63, 2**64 - 1, 2**64, -(2**127), 10**400),
    *(0.0, 1.0, -0.5, 1e308, float("inf"), float("nan")),
    *("", "1", "a1", "swap", "XO", "XX", "\ud800", "forfeit", "resignation", "draw"),
)


class Choices:
    """Each choice uses up a byte or two. When none are left, it takes the first option."""

    def __init__(self, data: bytes) -> None:
        self.take = io.BytesIO(data).read

    def below(self, limit: int) -> int:
        """Return a number from 0 to `limit - 1`."""
        return int.from_bytes(self.take(1 if limit <= 256 else 2), "little") % limit

    def one_in(self, count: int) -> bool:
        """Return `True` that rarely."""
        return self.below(count) == count - 1

    def pick(self, options: Sequence[T]) -> T:
        """Return one of the options."""
        return options[self.below(len(options))]

    def damage_text(self, text: str, words: Sequence[str]) -> str:
        """Make up to four edits, with the format's `words`, odd characters, and any bytes."""
        for _ in range(self.below(5)):
            start = self.below(len(text) + 1)
            end = start + self.pick((0, 0, 1, 1, 2, 3, 7, 20, len(text)))
            old = text[start:end]
            match self.below(8):
                case 0:
                    new = ""
                case 1:
                    new = self.pick(_ODD_TEXT)
                case 2:
                    new = self.take(self.below(8)).decode(errors="surrogateescape")
                case 3:
                    new = self.pick((old.swapcase(), old * 2, old[:20] * 300))
                case _:
                    new = self.pick(words)
            text = text[:start] + new + text[end:]
        return text

    def damage_data(self, data: Any, values: Sequence[Any] = ()) -> Any:
        """Return a copy with up to three parts dropped, repeated or replaced, as by `values`."""
        for _ in range(self.below(4)):
            data = self._damage_part(data, values)
        return data

    def _damage_part(self, data: Any, values: Sequence[Any]) -> Any:
        kind = type(data)
        if kind in (dict, list, tuple) and data and not self.one_in(8):
            items = list(data.items() if kind is dict else enumerate(data))
            index = self.below(len(items))
            key, value = items[index]
            if self.one_in(8):
                items[index : index + 1] = [items[index]] * self.pick((0, 2))
            else:
                items[index] = key, self._damage_part(value, values)
            return dict(items) if kind is dict else kind(value for _, value in items)
        match self.below(5):
            case 0 | 1 if kind is int:
                return self.pick((data + 1, data - 1, data ^ 1 << self.below(66)))
            case 0 | 1 if kind is str:
                return self.damage_text(data, "XO az")
            case 2:
                return self.pick(([], {}, [data], [data, data], {"board": data}, *values))
            case _:
                return self.pick(_ODD_VALUES)


def as_bytes(text: str) -> bytes:
    """Return text as UTF-8, in which lone surrogates become invalid bytes."""
    return text.encode(errors="surrogatepass")
