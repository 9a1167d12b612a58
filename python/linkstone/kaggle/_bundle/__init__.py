"""Kaggle submissions that carry linkstone.

`archive` packs a bot with an `engine`, and `trial` plays the result in a `stand_in` for Kaggle's
machine. `entry` is what runs there.
"""
