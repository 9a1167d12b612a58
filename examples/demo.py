"""One short Python bot plays a built-in one at Connect Four, ConnectX and Hex."""

from linkstone import Connect4, GameBoard, HexState, State, match, play


def monte_carlo(state: State) -> int:
    """Choose the move after which most random games are ours."""

    def wins(move: int) -> int:
        child = state.after(move)
        return sum(child.playout(seed).won_by == state.to_move for seed in range(50))

    return max(state.legal_moves(), key=wins)


GAMES: dict[str, State] = {
    "Connect Four": Connect4(),
    "ConnectX, 8 rows and 9 columns, five to win": GameBoard(8, 9, 5),
    "Hex, 7 by 7": HexState(7),
}

if __name__ == "__main__":
    for title, start in GAMES.items():
        record = play(start, [monte_carlo, "easy"])
        print(f"== {title} ==", record.final, record, sep="\n", end="\n\n")
        print(match(start, [monte_carlo, "easy"], games=10), end="\n\n")
