"""Writes the docs' list of cards from the data: `python -m tests.games.domination.card_list`."""

from pathlib import Path

from tablefold.games.domination.cards.reading import built_in_set
from tablefold.games.domination.cards.vocabulary import UNITS, all_cards
from tablefold.games.domination.cards.wording import KINDS, card_text

PATH = Path(__file__).parents[3] / "docs" / "games" / "domination-cards.md"
HEAD = """\
# Domination's cards

The built-in set. Every Supply has the three Factories and the Infantry Platoon, with six Units and
six Supports from the rest. [The guide](domination.md) has the rules, and
[Card sets](domination-card-sets.md) says what each effect does and how to make your own.

This page is generated from the data by `python -m tests.games.domination.card_list`.
"""


def page():
    lines = [HEAD]
    for kind, title in KINDS.items():
        values = ["Attack", "Defence"] if kind in UNITS else []
        rows = [["Card", "Cost", *values, "Text"], ["---"] * (3 + len(values))]
        for card in all_cards(built_in_set()):
            if card.kind == kind:
                numbers = [getattr(card, value.lower()) for value in values]
                rows.append([card.name, card.cost, *numbers, card_text(card)])
        lines += [f"## {title}\n", *(f"| {' | '.join(map(str, row))} |" for row in rows), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8", newline="\n")
