"""Runs jobs on bots that are not trusted, each in a process of its own.

Three kinds of process take part. The caller's keeps the schedule and the log. It hands each game
to a host (`host`, reached through `pool`), a small process that owns the board and the clock. The
host starts a fresh process for each bot in each game (`process_seat`, running `player`), which
enters the `sandbox`. Pickles travel only in that direction; what comes back is JSON.
"""
