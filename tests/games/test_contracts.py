"""Each game's .proto says what its code does, and each rule in its guide has a test."""

import re
from importlib import import_module
from pathlib import Path

import pytest

from tablefold.engine import OptionError, find_game
from tablefold.testing import Scene
from tests.games.ours import GAMES

ROOT = Path(__file__).parents[2]
RULE_ID = r"[A-Z]\d+"


@pytest.fixture(params=GAMES)
def game(request):
    return find_game(request.param)


@pytest.fixture
def contract(game):
    return (ROOT / "proto" / game.config_type.DESCRIPTOR.file.name).read_text(encoding="utf-8")


def package_of(game):
    return game.id.replace("-", "_")


def comments_on(pattern, source):
    """The comment above each line that matches, by the name that the pattern captures."""
    found = re.findall(rf"((?:^ *//.*\n)+) *{pattern}", source, re.MULTILINE)
    return {name: " ".join(comment.replace("//", "").split()) for comment, name in found}


def number(text):
    return float(text.replace(",", ""))


@pytest.mark.parametrize(
    ("heading", "enum"),
    [("Prompt kinds", "Ask"), ("Refusal reasons", "Why"), ("Outcome reasons", "Ending")],
)
def test_the_header_lists_exactly_the_codes(game, contract, heading, enum):
    [section] = re.findall(rf"^// {heading}.*:\n((?://   .*\n)+)", contract, re.MULTILINE)
    codes = getattr(import_module(f"tablefold.games.{package_of(game)}.codes"), enum)
    assert sorted(re.findall(r"^//   (\w+)", section, re.MULTILINE)) == sorted(codes)


@pytest.mark.parametrize(("word", "trait"), [("Action", "actions"), ("Fact", "facts")])
def test_the_messages_are_commented_as_they_are_declared(game, contract, word, trait):
    comments = comments_on(r"message (\w+)", contract)
    commented = [name for name, comment in comments.items() if re.match(f"{word}[:,]", comment)]
    assert sorted(commented) == sorted(kind.DESCRIPTOR.name for kind in getattr(game, trait))


def test_each_field_of_the_config_is_an_option_as_its_comment_says(game, contract):
    [config] = re.findall(r"^message Config \{\n(.*?)^\}", contract, re.MULTILINE | re.DOTALL)
    comments = comments_on(r"[\w .]+ (\w+) = \d+;", config)
    fields = game.config_type.DESCRIPTOR.fields_by_name
    assert [option.name for option in game.options] == list(comments) == list(fields)
    for option in game.options:
        comment, enum = comments[option.name], fields[option.name].enum_type
        span = re.search(r": ([\d.]+)-([\d,]*\d)", comment)
        limits = tuple(map(number, span.groups())) if span else (None, None)
        assert limits == (option.min, option.max), option.name
        default = enum.values_by_number[option.default].name if enum else option.default
        said = re.findall(r"[,.] default (\w+)", comment.lower())
        assert said == ([] if default is None else [str(default).lower()]), option.name


@pytest.mark.rule("C2")
def test_an_option_out_of_range_is_refused_by_name(game):
    ranged = [option for option in game.options if option.max is not None]
    assert ranged
    for option in ranged:
        for value in [option.max + 1, *([0] if option.min else [])]:
            with pytest.raises(OptionError, match=f"{option.name} must be from {option.min:,} to"):
                Scene(game, game.min_players, **{option.name: value})


def rules_in(guide):
    text = (ROOT / "docs" / "games" / guide).read_text(encoding="utf-8")
    return set(re.findall(rf"^- \*\*({RULE_ID})\*\*", text, re.MULTILINE))


def rules_tested_under(folder):
    sources = "".join(path.read_text(encoding="utf-8") for path in folder.rglob("test_*.py"))
    marks = re.findall(r"^@pytest\.mark\.rule\((.*)\)", sources, re.MULTILINE)
    return set(re.findall(RULE_ID, " ".join(marks)))


def test_the_tests_name_exactly_the_rules_of_the_guide(game):
    tested = rules_tested_under(Path(__file__).parent / package_of(game))
    assert tested
    assert tested - rules_in("README.md") == rules_in(f"{game.id}.md")


def test_each_common_rule_is_named_by_a_test():
    common = rules_in("README.md")
    assert common
    assert common <= rules_tested_under(Path(__file__).parent)
