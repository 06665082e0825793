"""Users' own sets: reading them, refusing their mistakes, and their text."""

import json
import tomllib
import unicodedata

import pytest
from google.protobuf import json_format
from hypothesis import given, settings
from hypothesis import strategies as st

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import OptionError
from tablefold.games.domination import Domination
from tablefold.games.domination.cards.reading import built_in_set
from tablefold.games.domination.cards.wording import card_text
from tablefold.testing import Scene
from tests.games.domination import card_list
from tests.games.domination.positions import PLATOON, parsed, play, position, small_set

pytestmark = pytest.mark.rule("D5")

DRAW = {"kind": "draw", "amount": 1}


def with_card(**fields):
    data = small_set()
    data["cards"].append({"name": "New", "kind": "support", "effects": [DRAW]} | fields)
    return data


def mistake(data):
    with pytest.raises(OptionError) as caught:
        parsed(data)
    return str(caught.value)


def test_a_null_is_an_empty_cell_where_the_card_has_no_use_for_the_field():
    assert parsed(with_card(attack=None, resources=None, trigger=None)) == parsed(with_card())


def test_fixed_piles_that_a_set_lacks_are_the_built_in_ones():
    card_set = parsed(small_set())
    assert (card_set.basic_factory.name, card_set.infantry_platoon.name) == (
        "Basic Factory",
        "Recrue",
    )


def test_other_letter_case_and_either_form_of_accents_give_the_same_set():
    def shout(value, key=""):
        if isinstance(value, dict):
            return {name.title(): shout(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [shout(item) for item in value]
        if key == "name":
            return unicodedata.normalize("NFD", f" {value} ")
        return str(value).upper().replace("_", "-")

    assert parsed(shout(small_set())) == parsed(small_set())


def test_full_width_letters_name_a_kind_too():
    assert parsed(with_card(kind="ｍｅｃｈ")).cards[-1].kind == cards.CARD_KIND_MECH


def test_protobuf_json_reads_back():
    assert parsed(json.loads(json_format.MessageToJson(built_in_set()))) == built_in_set()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"kind": "mek"}, "kind: 'mek' is not known. The nearest is 'mech'."),
        ({"cots": 1}, "there is no field 'cots'. The nearest is 'cost'."),
        ({"defense": 1}, "there is no field 'defense'. The nearest is 'defence'."),
        ({"cost": 1, "Cost": 2}, "cost: is given twice."),
        ({"cost": -1}, "cost: must be a small whole number, 0 or more, not -1."),
        ({"cost": 1.5}, "cost: must be a small whole number"),
        ({"cost": None}, "cost: is null."),
        ({"attack": None, "kind": "mech"}, "attack: is null."),
        ({"effects": [{"kind": "gain", "amount": 1, "max_cost": None}]}, "effects[1].max_cost: is"),
        ({"cost": True}, "cost: must be a small whole number"),
        ({"cost": 21}, "cost: must be from 0 to 20, not 21."),
        ({"attack": 1}, "attack: does not apply to the kind support"),
        ({"kind": None}, "kind: is missing."),
        ({"kind": "resource"}, "kind: can't be resource here."),
        ({"kind": "reaction"}, "trigger: is missing."),
        ({"kind": "mech", "trigger": "overrun"}, "trigger: can't be overrun here."),
        ({"kind": "mech", "bonuses": [DRAW]}, "bonuses[1].kind: can't be draw here."),
        ({"kind": "support_attack"}, "kind: must be support,"),
        ({"effects": []}, "effects: this kind of card needs at least one."),
        ({"effects": DRAW}, "effects: must be a list"),
        ({"effects": ["draw"]}, "effects[1]: must be a table of fields, not 'draw'."),
        ({"effects": [DRAW] * 13}, "effects: a card has at most 12 in all, not 13."),
    ],
)
def test_a_mistake_in_a_card_names_the_file_card_and_field(fields, message):
    assert mistake(with_card(**fields)).startswith(f"mine.toml: card 'New': {message}")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"kind": "darw"}, "effects[2].kind: 'darw' is not known. The nearest is 'draw'."),
        ({"amount": 0}, "effects[2].amount: must be from 1 to 9, not 0."),
        ({"amount": 10}, "effects[2].amount: must be from 1 to 9, not 10."),
        ({"opponent": True}, "effects[2].opponent: does not apply to the kind draw"),
        ({"per": "support"}, "effects[2].per: can't be support here."),
        ({"kind": "scrap", "opponent": "maybe"}, "effects[2].opponent: must be true or false"),
        ({"kind": "scrap", "opponent": True}, "kind: must be support_attack,"),
        ({"kind": "damage", "aimed": True}, "effects[2].aimed: needs opponent = true."),
        ({"kind": "scrap", "opponent": True, "optional": True}, "effects[2].optional: can't go"),
        ({"kind": "block", "amount": 0}, "effects[2].kind: only a Reaction to a support_attack"),
        ({"kind": "choose", "amount": 0}, "effects[2].choices: give 2 to 4, not 0."),
        ({"kind": "choose", "amount": 0, "choices": [{}, {}]}, "effects[2].choices[1].effects:"),
        (
            {"kind": "scrap", "then": [{"kind": "scrap", "amount": 1, "then": [DRAW]}]},
            "effects[2].then[1]: a nested effect can't have",
        ),
    ],
)
def test_a_mistake_in_an_effect_names_it(fields, message):
    found = mistake(with_card(effects=[DRAW, DRAW | fields]))
    assert found.startswith(f"mine.toml: card 'New': {message}")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("", "cards[13]: name: must have from 1 to 32 characters, not 0."),
        ("x" * 33, "name: must have from 1 to 32 characters, not 33."),
        ("GE\u0301ANT", "card 'GÉANT': name: another card has this name."),
        ("basic factory", "name: another card has this name."),
        ("\x1b[2J", r"card '\x1b[2J': name: must not hold control characters."),
        ("\ud800", "name: must be text in quotes"),
        (7, "cards[13]: name: must be text in quotes, not 7."),
    ],
)
def test_a_bad_name_is_refused(name, message):
    assert message in mistake(with_card(name=name))


def test_a_huge_name_is_refused_without_sorting_its_accents():
    """Normalizing takes quadratic time, which for these would be hours."""
    name = "a" + "\u0301" * 1_000_000 + "\u0316" * 1_000_000
    assert "characters, not 2,000,001." in mistake(with_card(name=name))
    with pytest.raises(OptionError, match="is not one of the set's"):
        Scene(Domination(), units=[name])


def test_a_set_has_a_least_and_a_greatest_size():
    units = [{"name": f"Unit {n}", "kind": "mech"} for n in range(201)]
    assert "cards: a Supply needs 6 supports, and the set has 0." in mistake({"cards": units[:6]})
    assert "cards: a set has at most 200 cards, not 201." in mistake({"cards": units})


def test_the_wordiest_set_is_under_64_kib():
    effect = {"kind": "damage", "amount": 9, "condition": "outnumbered", "only": "mech"}
    effect |= {"opponent": True, "aimed": True}
    wordy = [
        {"name": "🂡" * 29 + str(n), "kind": kind, "cost": 20, "effects": [effect] * 12}
        for n, kind in enumerate(["mech", "support_attack"] * 100)
    ]
    assert 50_000 < parsed({"cards": wordy}).ByteSize() <= 65_536


def test_deep_nesting_is_refused():
    effect = DRAW
    for _ in range(2_000):
        effect = {"kind": "scrap", "amount": 1, "then": [effect]}
    assert mistake(with_card(effects=[effect])).endswith("is nested too deeply.")


@pytest.mark.parametrize("field", ["kind", "condition", "per", "amount"])
def test_a_set_that_comes_as_a_message_is_checked_too(field):
    card_set = parsed(with_card())
    setattr(card_set.cards[-1].effects[0], field, 99)
    with pytest.raises(OptionError, match=rf"card_set: card 'New': effects\[1\].{field}: .*99"):
        Scene(Domination(), card_set=card_set)


KEYS = st.sampled_from([*cards.Card.DESCRIPTOR.fields_by_name, "amount", "then", "choices"])
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["mech", "scrap", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=2))
def test_any_data_is_either_refused_in_words_or_playable(fields):
    try:
        card_set = parsed(with_card(**fields))
    except OptionError as error:
        assert str(error).startswith("mine.toml: card")
    else:
        assert Scene(Domination(), card_set=card_set).asked


def test_a_card_that_draws_and_pays_for_itself_still_runs_out():
    engine = {"name": "Engine", "kind": "support"}
    engine["effects"] = [{"kind": kind, "amount": 9} for kind in ("draw", "actions")]
    scene = position({"hand": ["Engine"], "deck": [], "discard": ["Engine"] * 4}, extra=[engine])
    plays = 0
    while scene.legal(1, pb.PlayCard):
        plays += len(play(scene, "Engine").of(pb.ActionSpent))
    assert plays == 5


def test_the_busiest_card_stays_far_below_the_limit_of_facts():
    damage = {"kind": "damage", "amount": 9, "opponent": True, "then": [DRAW] * 11}
    busy = {"name": "Busy", "kind": "support_attack", "effects": [damage]}
    one = {"hand": ["Busy"], "deck": [], "discard": [PLATOON] * 99}
    scene = position(one, {"deployed": [PLATOON] * 20}, extra=[busy], piles=["Reserves"])
    assert len(play(scene, "Busy")) == 238


def test_text_is_generated_from_effects():
    assert [card_text(card) for card in parsed(small_set()).cards] == [
        "In any attack: you may return 1 unit of yours to hand."
        " Deploy up to 2 units from your hand.",
        "If you have a Mech, +2 attack.",
        "",
        "When defending: +1 resource next turn.",
        "",
        "In any attack: if facing Infantry, the opponent must scrap 1 card.",
        "Draw 1 card per Infantry you have. +1 action.",
        "Either you may gain 1 Resource costing up to 6, or damage 1 unit of yours and +2 buys.",
        "Return 2 enemy units to hand.",
        "The opponent must discard 2 cards; for each, +1 resource.",
        "Against a Support-Attack: it does nothing to you. The opponent must scrap 1 card.",
        "When your unit is damaged: the opponent must damage 1 unit.",
    ]


def test_the_card_in_the_docs_has_the_text_that_they_give():
    page = card_list.PATH.with_name("domination-card-sets.md").read_text(encoding="utf-8")
    [card] = tomllib.loads(page.split("```toml")[1].split("```")[0])["cards"]
    assert f'Its text is: "{card_text(parsed(with_card(**card)).cards[-1])}"' in page
