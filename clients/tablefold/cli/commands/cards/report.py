"""The ranking of cards, as a table and as JSON."""

from collections.abc import Sequence

import msgspec

from tablefold.cli.commands.cards.balance import Strength, Verdict
from tablefold.cli.terminal.estimates import change_in_words, in_words
from tablefold.cli.terminal.output import say, say_columns, say_json

_MEANINGS = {
    Verdict.TOO_STRONG: "it is stronger, and its buyer clearly wins over two matches in three.",
    Verdict.STRONGER: "its buyer wins more than with what it is set against, beyond chance.",
    Verdict.NO_DIFFERENCE: "none that these matches can tell from chance. See the interval.",
    Verdict.WEAKER: "its buyer wins less than with what it is set against, beyond chance.",
    Verdict.RARELY_BOUGHT: "the bot took it in under a quarter of the matches, too few to judge.",
    Verdict.NEVER_BOUGHT: "the bot never took it, so nothing was measured. Is it too dear?",
}


def say_table(strengths: Sequence[Strength], seed: int) -> None:
    games = strengths[0].wins.observations
    say(f"Only one seat may buy the card: {games:,} matches for each, seats swapped, seed {seed}")
    say()
    header = ("card", "verdict", "its buyer wins", "bought", "against", "difference")
    say_columns([header, *map(_row, strengths)])
    say()
    for verdict in dict.fromkeys(each.verdict for each in strengths):
        say(f"{verdict.capitalize()}: {_MEANINGS[verdict]}")
    if any(each.yardstick for each in strengths):
        say("A new or changed card is set against a built-in one in its place, on the same seeds.")
    say("Brackets hold 95% confidence intervals. These figures come from bots.")


def _row(strength: Strength) -> tuple[str, ...]:
    bought = f"{strength.bought.value:.0%}"
    if strength.verdict == Verdict.NEVER_BOUGHT:
        return strength.card, strength.verdict, "-", bought, "-", "-"
    difference = strength.difference
    return (
        strength.card,
        strength.verdict,
        " ".join(in_words(strength.wins)[:2]),
        bought,
        f"{strength.yardstick or 'an even share'}, {difference.before:.1%}",
        " ".join(change_in_words(difference)[:2]),
    )


def say_objects(strengths: Sequence[Strength], seed: int) -> None:
    for rank, strength in enumerate(strengths, start=1):
        run = {"games": strength.wins.observations, "seed": seed, "seed_text": str(seed)}
        say_json({"rank": rank} | msgspec.to_builtins(strength) | run)
