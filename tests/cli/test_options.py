import codecs
import json
import unicodedata
from importlib.resources import files

import pytest
from google.protobuf import descriptor_pb2

from tablefold._input.files import read_data
from tablefold._input.options import fill_config, read_options
from tablefold.api.takeover.v1.takeover_pb2 import Config
from tablefold.api.v1 import match_pb2
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.cli.failure import Failure, WrongCall
from tablefold.engine import OptionError, find_game

TAKEOVER = find_game("takeover")
TOML = """# Soirée
decks = 2
trigger_seconds = 1.5
arbitration = "reaction"
unlisted = true

[labels]
venue = "Café"
"""
JSON = json.dumps(
    {
        "decks": 2.0,
        "triggerSeconds": "1.5",
        "arbitration": "ARBITRATION_REACTION",
        "unlisted": "on",
        "labels": {"venue": "Café", "table": None},
        "turn_seconds": None,
    },
    indent=2,
    ensure_ascii=False,
)
EXPECTED = (
    Config(decks=2, trigger_seconds=1.5),
    MatchSettings(
        arbitration=match_pb2.ARBITRATION_REACTION, unlisted=True, labels={"venue": "Café"}
    ),
)
SAVED_AS = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-le"),
    "utf-16-be-unmarked": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "pasted": lambda text: text.replace("\n", "\n\xa0").encode(),
}


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize("text", [TOML, JSON], ids=["toml", "json"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_means_the_same_however_it_was_saved(tmp_path, capsys, text, form):
    (path := tmp_path / "options.txt").write_bytes(SAVED_AS[form](text))
    assert read_options(TAKEOVER, file=path) == EXPECTED
    assert ("read as Windows-1252" in capsys.readouterr().err) == (form == "windows")


@pytest.mark.parametrize("name", ["é", "€", "Ã©", "Š", "李", "да", "🂡", "coding: cp1252 é"])
def test_a_short_file_in_unicode_is_never_taken_for_another_encoding(tmp_path, name):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        for end in ("", "\n"):
            (path := tmp_path / "a.toml").write_bytes(f'a="{name}"{end}'.encode(encoding))
            assert read_data(path) == {"a": name}, encoding


def test_pairs_mean_what_the_file_does():
    pairs = ["Decks=2", "trigger-seconds = 1.5", "arbitration=ＲＥＡＣＴＩＯＮ", "unlisted=Yes"]
    assert read_options(TAKEOVER, [*pairs, "labels.venue=Café"]) == EXPECTED


def test_a_pair_overrides_the_file_and_a_flag_overrides_both(tmp_path):
    path = write(tmp_path, "o.toml", "players = 3\njokers_per_deck = 4\nunlisted = true")
    pairs = ["players=4", "jokers_per_deck=0", "unlisted=off"]
    assert read_options(TAKEOVER, pairs, path, players=5) == (
        Config(jokers_per_deck=0),
        MatchSettings(players=5),
    )


@pytest.mark.parametrize(
    ("pair", "complaint"),
    [
        ("decks", "-o takes KEY=VALUE, not 'decks'"),
        ("deks=2", "There is no option 'deks'. Did you mean decks?"),
        ("turn_secs=2", "Did you mean turn_seconds?"),
        ("decks=two", "decks must be a whole number, not 'two'"),
        ("decks=1.5", "decks must be a whole number"),
        ("decks=-1", "out of range"),
        ("decks=1e30", "out of range"),
        ("decks=", "decks must be a whole number, not ''"),
        ("decks.size=1", "decks has no parts"),
        ("turn_seconds=nan", "must be a number"),
        ("turn_seconds=1,5", "no comma"),
        ("unlisted=maybe", "unlisted must be on or off"),
        ("spectators=tokens", "one of anyone, token, nobody, not 'tokens'. Did you mean token?"),
        ("labels=x", "labels.KEY=VALUE"),
    ],
)
def test_a_wrong_pair_is_explained(pair, complaint):
    with pytest.raises(WrongCall) as raised:
        read_options(TAKEOVER, [pair])
    assert complaint in str(raised.value)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"deks = 2", "Did you mean decks?"),
        (b"decks = true", "must be a whole number"),
        (b"decks = [1]", "takes one value"),
        (b"decks = 1\nDecks = 2", "given twice"),
        (b'{"decks": 1, "decks": 2}', "given twice"),
        (b'{"decks": 1,}', "not valid JSON"),
        ("\narbitration = “reaction”".encode(), "straight quotes"),
        ("decks =\xa02".encode(), "no-break space"),
        (b"x = " + b"[" * 100_000, "nested"),
        (b"PK\x03\x04\0\0\xff", "not a text file"),
        (b" " * (5 << 20), "over 4 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_named_with_its_fault(tmp_path, content, complaint):
    (path := tmp_path / "options.toml").write_bytes(content)
    with pytest.raises(Failure) as raised:
        read_options(TAKEOVER, file=path)
    assert str(raised.value).startswith(str(path))
    assert complaint in str(raised.value)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path / "missing.toml", tmp_path):
        with pytest.raises(Failure, match=f"Can't read {path}"):
            read_data(path)


def test_lists_parts_and_tables_of_any_message(tmp_path):
    # This message stands in for a config: it has a field of every kind.
    config = descriptor_pb2.FileDescriptorProto()
    write(tmp_path, "kinds.toml", '[[message_type]]\nname = "A"\n[[message_type]]\nname = "B"')
    path = write(
        tmp_path,
        "o.toml",
        'dependency = ["x"]\nmessage_type = "kinds.toml"\n[options]\noptimize_for = "code size"',
    )
    pairs = ["dependency=a, b", "public_dependency=1,2", "options.deprecated=on"]
    as_json = descriptor_pb2.FileDescriptorProto()
    fill_config(as_json, None, ['dependency=["a, b", "c"]', "options.optimize_for=size"], None)
    assert (as_json.dependency, as_json.options.optimize_for) == (["a, b", "c"], 2)
    fill_config(config, None, pairs, path)
    assert config == descriptor_pb2.FileDescriptorProto(
        dependency=["a", "b"],
        public_dependency=[1, 2],
        message_type=[{"name": "A"}, {"name": "B"}],
        options={"optimize_for": "CODE_SIZE", "deprecated": True},
    )
    with pytest.raises(WrongCall, match=r"Did you mean options\.deprecated\?"):
        fill_config(config, None, ["options.depreciated=on"], None)


def test_every_way_to_name_a_card_set_goes_through_the_game(tmp_path):
    game = find_game("domination")
    built_in = (files("tablefold.games.domination") / "cards" / "built_in.toml").read_text("utf-8")
    cards = write(tmp_path, "cards.toml", built_in.replace('"Standard"', '"Ours"'))
    inline = write(tmp_path, "inline.json", json.dumps({"card_set": read_data(cards)}))
    beside = write(tmp_path, "beside.toml", 'card_set = "cards.toml"')

    config, _ = read_options(game, [f"card_set={cards}"])
    assert config.card_set.name == "Ours"
    assert len(config.card_set.cards) == built_in.count("\n[[cards]]")
    for path in (cards, inline, beside):
        assert read_options(game, file=path)[0] == config
    write(tmp_path, "cards.toml", built_in.replace("cost = 3", "cots = 3", 1))
    with pytest.raises(OptionError, match=r"cards\.toml.*Munitions Factory.*cost"):
        read_options(game, file=beside)
