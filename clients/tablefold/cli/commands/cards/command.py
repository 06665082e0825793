from pathlib import Path
from typing import Annotated

import typer

from tablefold.cli.config import flags
from tablefold.cli.failure import Failure, WrongCall

CardFile = Annotated[Path, typer.Argument(metavar="FILE", help="A card set, in TOML or JSON.")]

cards = typer.Typer(help="Make your own card set for Domination.", no_args_is_help=True)


def register(app: typer.Typer) -> None:
    app.add_typer(cards, name="cards")


@cards.command()
def export(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="TOML, or JSON if it is named *.json.")
    ],
    force: Annotated[bool, typer.Option("--force", help="Replace a file that differs.")] = False,
) -> None:
    """Write the built-in set, to start from."""
    import json
    import tomllib

    from tablefold.cli.files import write_whole
    from tablefold.cli.terminal.output import note
    from tablefold.games.domination.cards.reading import built_in_toml

    text = built_in_toml()
    if file.suffix.lower() == ".json":
        text = json.dumps(tomllib.loads(text), indent=2, ensure_ascii=False) + "\n"
    try:
        holds_work = file.is_file() and file.read_bytes() not in (b"", text.encode())
    except OSError as error:
        raise Failure(f"Can't write {file}: {error.strerror}.") from None
    if holds_work and not force:
        raise Failure(f"{file} exists, and is not the built-in set. Add --force to replace it.")
    write_whole(file, text.encode())
    note(f"Wrote the built-in set to {file}.")


@cards.command()
def check(
    file: CardFile,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the set as a match would record it.")
    ] = False,
) -> None:
    """Check a set, and show each card with the rules text that its effects give it."""
    from tablefold._input.files import read_data
    from tablefold.api.domination.v1.domination_pb2 import Config
    from tablefold.cli.terminal.output import say, say_columns, say_json
    from tablefold.games.domination import Domination
    from tablefold.games.domination.cards.vocabulary import all_cards
    from tablefold.games.domination.cards.wording import card_text, kind_text

    config = Config()
    Domination().parse_option(config, "card_set", read_data(file), str(file))
    if as_json:
        say_json(config.card_set)
        return
    found = all_cards(config.card_set)
    say_columns(
        (card.name, f"costs {card.cost}", kind_text(card), card_text(card)) for card in found
    )
    say(f"The set is valid, with {len(found)} cards.")


@cards.command()
def balance(
    file: CardFile,
    card: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Measure this card. Give any number."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Measure every card.")] = False,
    games: Annotated[
        int, typer.Option(min=60, max=100_000, metavar="N", help="Matches for each card.")
    ] = 200,
    seed: flags.Seed = 1,
    options: flags.Options = None,
    workers: flags.Workers = None,
    as_json: flags.Json = False,
) -> None:
    """Rank a set's new and changed cards, by letting only one seat buy each."""
    from tablefold._input.files import read_data
    from tablefold._input.options import fill_config
    from tablefold.api.domination.v1.domination_pb2 import Config
    from tablefold.cli.commands.cards import report
    from tablefold.cli.commands.cards.balance import measure
    from tablefold.cli.commands.cards.choosing import cards_to_measure
    from tablefold.games.domination import Domination
    from tablefold.search import Simulator
    from tablefold.search.workers import core_count

    game, config, seed = Domination(), Config(), seed or 0
    if fill_config(config, game, options, None).ListFields() or config.HasField("card_set"):
        raise WrongCall("Here -o takes only units, supports, first_seat and max_turns.")
    game.parse_option(config, "card_set", read_data(file), str(file))
    # This refuses a mistaken option before any worker starts.
    Simulator(game, config=config)
    chosen = cards_to_measure(config.card_set, card or [], everything=everything)
    strengths = measure(chosen, config, seed, (games + 1) // 2, workers or core_count())
    (report.say_objects if as_json else report.say_table)(strengths, seed)
