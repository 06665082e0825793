"""M.A.D., Mutually Assured Destruction, a game by Adam Fall, Drew Lang and Kayla Loughran."""

from tablefold.games.mad.game import Mad

__all__ = ["Mad"]
