"""Who is to sit where in a fork, as a person types it: a word for each seat."""

from typing import NamedTuple, get_args

from tablefold.api.v1.play_pb2 import Update
from tablefold.cli.config.flags import Level

ME, FRIEND, REDEAL = "me", "friend", "redeal"
_WORDS = ME, FRIEND, *get_args(Level)


class Seating(NamedTuple):
    seq: int
    words: dict[int, str]
    redeal: bool

    @property
    def own_seat(self) -> int:
        return next(seat for seat, word in self.words.items() if word == ME)

    @property
    def bot_levels(self) -> dict[int, str]:
        return {seat: word for seat, word in self.words.items() if word not in (ME, FRIEND)}


def question(seq: int) -> str:
    return (
        f"Play from event {seq}. Give a word for each seat: {', '.join(_WORDS)}."
        f" Add {REDEAL} to deal the hidden cards again."
    )


def suggestion(update: Update, viewer: int) -> str:
    """You are the seat that you look through, or else the first that play waits for."""
    playing = [player.seat for player in update.match.players if not player.resigned]
    asked = [prompt.seat for prompt in update.prompts if not prompt.optional]
    own = next((seat for seat in (viewer, *asked, *playing) if seat in playing), 0)
    return " ".join(ME if player.seat == own else "sensible" for player in update.match.players)


def read_seating(text: str, seq: int, seats: int, *, friends_can_join: bool) -> Seating:
    """Raises `ValueError`, with what to type."""
    typed = text.lower().replace(",", " ").split()
    words = [word for word in typed if word != REDEAL]
    if len(words) != seats or words.count(ME) != 1 or not set(words) <= set(_WORDS):
        raise ValueError(f"Give {seats} of those words, and {ME} just once.")
    if FRIEND in words and not friends_can_join:
        raise ValueError("A friend needs a server to join. Browse the file with --server.")
    return Seating(seq, dict(enumerate(words, start=1)), REDEAL in typed)
