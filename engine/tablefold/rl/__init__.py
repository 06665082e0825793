"""Any game as a PettingZoo environment. It needs the extra `rl`. Only `__all__` is public."""

try:
    from tablefold.rl.environment import GameEnv
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"tablefold.rl needs the extra tablefold[rl] ({error}). Run: pip install pettingzoo",
        name=error.name,
    ) from error
from tablefold.rl.messages import LimitError

__all__ = ["GameEnv", "LimitError"]
