"""Talking to the clickable board as its page does."""

import time

PATIENCE = 60


def send(board, action, **details):
    board._handle_custom_msg({"action": action, "turn": board._scene["turn"], **details}, [])


def settled(board):
    """Poll as the page does until no bot is thinking, and return the scene."""
    deadline = time.monotonic() + PATIENCE
    send(board, "poll")
    while board._scene["busy"]:
        assert time.monotonic() < deadline
        time.sleep(0.001)
        send(board, "poll")
    return board._scene
