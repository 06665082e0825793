"""The stable codes that frontends see. The top of franchise.proto explains each."""

from enum import StrEnum


class Ask(StrEnum):
    SEAL_PLAY = "SEAL_PLAY"
    INVEST = "INVEST"


class Why(StrEnum):
    ALREADY_SEALED = "ALREADY_SEALED"
    NOT_IN_HAND = "NOT_IN_HAND"
    BAD_COMPANY = "BAD_COMPANY"


class Ending(StrEnum):
    ROUNDS_PLAYED = "ROUNDS_PLAYED"
    LAST_PLAYER = "LAST_PLAYER"
