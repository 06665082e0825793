"""The hashes of the stored format: commitment, marks, the key of chance, and tokens."""

from collections.abc import Iterable
from hashlib import blake2b

from tablefold.api.v1.log_pb2 import MatchKeyed

SECRET_BYTES = 32
MARK_BYTES = 16
_PLAYER_HASH_BYTES = 33


def _hash(purpose: bytes, data: bytes, key: bytes = b"") -> bytes:
    return blake2b(purpose + b":" + data, key=key, digest_size=32).digest()


def commitment(keys: MatchKeyed) -> bytes:
    # The secret is random even in a seeded match, or a small seed could be guessed from this.
    seed = keys.seed.to_bytes(8) if keys.HasField("seed") else b""
    return _hash(b"commitment", seed, keys.secret)


def chance_key(keys: MatchKeyed, entropies: Iterable[bytes]) -> bytes:
    if keys.HasField("seed"):
        return _hash(b"seed", keys.seed.to_bytes(8))
    shares = b"".join(len(share).to_bytes(4) + share for share in entropies)
    return _hash(b"chance", shares, keys.secret)


def mark_key(keys: MatchKeyed) -> bytes:
    return _hash(b"marks", b"", keys.secret)


class Marker:
    """Makes one match's marks."""

    __slots__ = ("_keyed_hash",)

    def __init__(self, keys: MatchKeyed) -> None:
        self._keyed_hash = blake2b(key=mark_key(keys), digest_size=MARK_BYTES)

    def next_mark(self, previous: bytes, data: bytes) -> bytes:
        state = self._keyed_hash.copy()
        state.update(previous + data)
        return state.digest()


def token_hash(token: str) -> bytes:
    """What is stored in place of a token or an invitation code."""
    return _hash(b"token", token.encode())


def player_hash(identity: int, player_id: str) -> bytes:
    """What stands for an identified player wherever a token's hash may. It is a byte longer."""
    return bytes([identity]) + _hash(b"player", player_id.encode())


def is_player_hash(hashed: bytes) -> bool:
    return len(hashed) == _PLAYER_HASH_BYTES
