from tablefold.tabletop import Grid, Seat, Square, Tabletop, Token, action

MARKS = {1: Token("X", color="red"), 2: Token("O", color="blue")}


class TicTacToe(Tabletop):
    """Take turns to mark a square. Three in a row wins."""

    title = "Tic-tac-toe"
    min_players = max_players = 2

    board = Grid(MARKS.values(), columns=3, rows=3)

    def setup(self) -> None:
        self.ask(self.seats[0], self.mark)

    def empty_squares(self, seat: Seat) -> list[Square]:
        return self.board.empty

    @action(empty_squares, prompt="mark a square")
    def mark(self, seat: Seat, square: Square) -> None:
        self.board[square] = MARKS[seat]
        if self.board.longest_line(square) == 3:
            self.end("Three in a row.", winners=[seat])
        elif not self.board.empty:
            self.end("The board is full.")
        else:
            self.ask(self.left_of(seat), self.mark)
