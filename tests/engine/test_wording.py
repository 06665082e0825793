from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.engine.kit import card_messages, card_name, parse_cards
from tablefold.engine.rules.wording import as_playing_card, spell_out


def test_a_message_with_no_wording_of_its_own_is_spelled_out():
    assert spell_out(takeover.DeclareWar()) == "Declare war"
    assert spell_out(takeover.OfferTreaty(cut=0)) == "Offer treaty (cut: 0)"
    assert spell_out(takeover.Config(decks=2)) == "Config (decks: 2)"
    deploy = takeover.Deploy(cards=card_messages(parse_cards("2♠ 10♥ Joker")))
    assert spell_out(deploy) == "Deploy (cards: 2♠ 10♥ Joker)"
    assert "labels: a=1 b=2" in spell_out(MatchSettings(labels={"b": "2", "a": "1"}))


def test_a_message_is_named_as_a_card_just_when_the_kit_takes_it_for_one():
    cards = [PlayingCard(rank=rank, suit=suit) for rank in range(-1, 17) for suit in range(-1, 7)]
    names = [as_playing_card(card) for card in cards]
    assert names == [card_name(card) for card in cards]
    assert len(set(names) - {""}) == 53
