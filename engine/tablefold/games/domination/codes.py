"""The stable codes that frontends see. The top of domination.proto explains each."""

from enum import StrEnum


class Ask(StrEnum):
    ACT = "ACT"
    BUY = "BUY"
    USE_ABILITY = "USE_ABILITY"
    REACT = "REACT"
    CHOOSE = "CHOOSE"
    GAIN = "GAIN"
    SCRAP = "SCRAP"
    DISCARD = "DISCARD"
    DAMAGE = "DAMAGE"
    RETURN_UNIT = "RETURN_UNIT"
    DEPLOY = "DEPLOY"


class Why(StrEnum):
    NOT_IN_HAND = "NOT_IN_HAND"
    WRONG_CARD = "WRONG_CARD"
    NOT_IN_SUPPLY = "NOT_IN_SUPPLY"
    TOO_EXPENSIVE = "TOO_EXPENSIVE"
    BAD_CHOICE = "BAD_CHOICE"
    MUST_CHOOSE = "MUST_CHOOSE"


class Ending(StrEnum):
    DECK_EMPTY = "DECK_EMPTY"
    PILES_EMPTY = "PILES_EMPTY"
    TURN_LIMIT = "TURN_LIMIT"
    LAST_PLAYER = "LAST_PLAYER"
