"""The stable codes that frontends see. The top of takeover.proto explains each."""

from enum import StrEnum


class Ask(StrEnum):
    DECLARE_WAR = "DECLARE_WAR"
    PLAY = "PLAY"
    SLAP = "SLAP"
    TURN_TRIGGER = "TURN_TRIGGER"
    ANSWER_TREATY = "ANSWER_TREATY"
    IDLE = "IDLE"


class Why(StrEnum):
    WAR_DECLARED = "WAR_DECLARED"
    NO_BATTLE = "NO_BATTLE"
    NOT_SEEN = "NOT_SEEN"
    COUP = "COUP"
    NO_COUP = "NO_COUP"
    NOT_IN_HAND = "NOT_IN_HAND"
    WRONG_CARD = "WRONG_CARD"
    TREATY_OPEN = "TREATY_OPEN"
    BAD_CUT = "BAD_CUT"


class Ending(StrEnum):
    DECK_EMPTY = "DECK_EMPTY"
    NO_PLAY_LEFT = "NO_PLAY_LEFT"
    STALEMATE = "STALEMATE"
    IDLE = "IDLE"
    LAST_PLAYER = "LAST_PLAYER"
