import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import SUIT_CLUBS, SUIT_SPADES
from tests.games.soldier_spy.positions import FRONT, LEFT, War


@pytest.mark.rule("S22")
def test_worked_example_4_a_king_is_immune_to_its_suit():
    war = War("10♥", "K♥")
    war.attack("10♥", "K♥")
    assert war.dead == set()


@pytest.mark.rule("S22", "S19")
def test_a_kings_suit_adds_nothing_and_still_dies_if_weaker():
    war = War("9♦ | 9♥", "K♥")
    assert war.attack("9♦ 9♥", "K♥").one(pb.FightResolved).attack_strength == 9
    assert war.dead == {"9♦", "9♥"}


@pytest.mark.rule("S22")
@pytest.mark.parametrize(("ours", "theirs", "wagers"), [("9♠", "K♠", (8, 1)), ("K♠", "9♠", (1, 8))])
def test_a_king_survives_a_duel_lost_to_its_suit(ours, theirs, wagers):
    war = War(ours, theirs)
    war.attack(ours, theirs)
    assert war.wager(*wagers).one(pb.DuelResolved).loser.handle == war["K♠"]
    assert war.dead == set()


@pytest.mark.rule("S22", "S8")
def test_a_king_that_attacks_is_not_killed_by_its_suit():
    war = War("K♣", "9♣ 2♦")
    war.split("K♣", "9♣", 1, "2♦")
    war.do(pb.Pass())
    assert war.dead == set()


@pytest.mark.rule("S23")
def test_a_king_lends_as_an_answer_and_is_then_without_it():
    war = War("9♥ | 10♥", "K♥ 2♦ 3♦")
    war.declare("9♥", "2♦")
    assert war.refused(pb.LendImmunity(king=war["K♥"], borrower=war["3♦"])) == "WRONG_CARD"
    war.do(pb.LendImmunity(king=war["K♥"], borrower=war["2♦"]))
    assert war.card("K♥", 1).shown
    war.do(pb.Pass())
    war.attack("10♥", "K♥")
    assert war.dead == {"K♥"}


@pytest.mark.rule("S23")
def test_a_loan_is_made_once_within_the_unit_and_ends_with_the_turn():
    war = War("K♥ 2♦ | 3♦", "9♥")
    loan = pb.LendImmunity(king=war["K♥"], borrower=war["2♦"])
    assert war.refused(pb.LendImmunity(king=war["K♥"], borrower=war["3♦"])) == "WRONG_CARD"
    war.do(loan)
    assert war.refused(loan) == "WRONG_CARD"
    assert "2♦" in war.leads
    war.end_rounds()
    war.attack("9♥", "2♦")
    assert war.dead == set()
    war.end_rounds(2)
    war.attack("9♥", "2♦")
    assert war.dead == {"2♦"}


@pytest.mark.rule("S24")
def test_a_queen_exchanges_number_cards_once_a_round():
    war = War("Q♥ 2♦ A♦ | 3♦ J♦ | 4♦", "")

    def exchange(*cards):
        return pb.ExchangeCards(queen=war["Q♥"], cards=[war[card] for card in cards])

    for cards in (["A♦", "3♦"], ["2♦", "J♦"], ["3♦", "4♦"], ["2♦"], ["2♦", "2♦"]):
        assert war.refused(exchange(*cards)) == "WRONG_CARD"
    war.do(exchange("3♦", "2♦"))
    assert (war.piece("2♦").position, war.piece("3♦").position) == (LEFT, FRONT)
    assert war.card("Q♥", 2).shown and not war.card("2♦", 2).HasField("card")
    assert war.refused(exchange("3♦", "4♦")) == "WRONG_CARD"
    war.end_rounds(2)
    war.do(exchange("3♦", "4♦"))


@pytest.mark.rule("S24")
def test_a_spade_that_kills_a_queen_is_a_club_for_the_turn():
    war = War("4♠", "Q♥ 3♦")
    war.attack("4♠", "Q♥")
    war.wager(0, 6)
    war.end_rounds()
    assert (war.card("4♠", 2).face_up, war.card("4♠", 2).suit) == (True, SUIT_CLUBS)
    assert war.attack("3♦", "4♠").of(pb.FightResolved)
    war.end_rounds()
    assert (war.card("4♠", 2).face_up, war.card("4♠", 2).suit) == (False, SUIT_SPADES)


@pytest.mark.rule("S24")
def test_a_defending_spade_that_kills_a_queen_is_exposed_too():
    war = War("Q♦", "4♠")
    war.attack("Q♦", "4♠")
    assert war.wager(6, 5).one(pb.SpyExposed).card.handle == war["4♠"]


@pytest.mark.rule("S25")
def test_a_jack_deflects_one_spell_a_turn_for_any_card_and_is_tapped():
    war = War("9♥ | 8♥", "| J♦ | 2♦ 3♦")
    war.declare("9♥", "2♦")
    war.do(pb.Deflect(jack=war["J♦"], heart=war["9♥"]))
    assert (war.dead, war.asked) == (set(), [(1, "PLAY_ROUND")])
    assert war.card("J♦", 1).shown and not war.card("9♥", 2).shown
    war.declare("8♥", "2♦")
    assert war.refused(pb.Deflect(jack=war["J♦"], heart=war["8♥"])) == "WRONG_CARD"
    war.do(pb.Pass())
    war.end_rounds()
    assert "J♦" not in war.leads
    war.end_rounds()
    war.declare("9♥", "3♦")
    assert war.legal(2, pb.Deflect)


@pytest.mark.rule("S25")
def test_the_next_heart_leads_when_the_lead_is_deflected():
    war = War("2♥ | 8♥", "| | 7♠ J♦")
    war.declare("2♥ 8♥", "7♠")
    war.do(pb.Deflect(jack=war["J♦"], heart=war["2♥"]))
    assert war.do(pb.Pass()).one(pb.DuelStarted).attacker.handle == war["8♥"]


@pytest.mark.rule("S25", "S26")
def test_a_hearts_shot_is_no_spell_but_a_heart_that_joins_it_is():
    war = War("9♥ A♦ | 8♥", "2♦ J♦")
    war.declare("9♥ 8♥", "2♦", shooting="A♦")
    assert war.legal(2, pb.Deflect) == [pb.Deflect(jack=war["J♦"], heart=war["8♥"])]
