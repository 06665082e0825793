from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.engine.kit import card_messages, parse_cards
from tablefold.engine.rules.wording import spell_out


def test_a_message_with_no_wording_of_its_own_is_spelled_out():
    assert spell_out(takeover.DeclareWar()) == "Declare war"
    assert spell_out(takeover.OfferTreaty(cut=0)) == "Offer treaty (cut: 0)"
    assert spell_out(takeover.Config(decks=2)) == "Config (decks: 2)"
    deploy = takeover.Deploy(cards=card_messages(parse_cards("2♠ 10♥ Joker")))
    assert spell_out(deploy) == "Deploy (cards: 2♠ 10♥ Joker)"
    assert "labels: a=1 b=2" in spell_out(MatchSettings(labels={"b": "2", "a": "1"}))
