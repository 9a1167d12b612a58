"""Tests of what a search finds in a given time, which must pass on a busy machine too."""

# Long enough for any machine. Give it only to what ends by itself.
AMPLE = 60


def given_enough_time(check, seconds):
    """Call `check(seconds)`, and while it fails, again with five times as long. Three tries."""
    for limit in (seconds, 5 * seconds):
        try:
            return check(limit)
        except AssertionError:
            continue
    return check(25 * seconds)
