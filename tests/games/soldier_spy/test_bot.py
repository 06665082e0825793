import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.bots import RandomBot
from tablefold.bots.soldier_spy import SoldierSpyBot
from tablefold.engine import Chance
from tablefold.engine.present.position import legal_for, view_for
from tablefold.games.soldier_spy import SoldierSpy
from tablefold.search import SearchBot
from tablefold.search.headless import facts_in, play, start_match, step
from tablefold.testing import check_bot
from tablefold.testing.scene import Facts
from tests.bench.bots.soldier_spy import absurd_moves
from tests.games.soldier_spy.positions import War

ALONE = " | - | - | -"


def choice(war):
    [(seat, _)] = war.asked
    return SoldierSpyBot().choose(seat, war.view(seat), war.legal(seat), True, Chance(b"")).action


def with_shown(war, names):
    with war.given() as state:
        for name in names.split():
            piece = state.pieces[war[name]]
            piece.shown = piece.suit_shown = True
    return war


def play_round(war):
    """The facts of seat 1's round, with the bot in both seats."""
    facts = Facts()
    while not war.outcome and war.state.round.seat == 1:
        facts += war.do(choice(war))
    return facts


def test_it_beats_the_random_bot_whose_absurd_moves_are_found():
    wins, found = 0, set()
    for seed in range(8):
        bots = [RandomBot(), RandomBot()]
        bots[seed % 2] = SoldierSpyBot()
        match = play(SoldierSpy(), bots, seed)
        wins += match.table.outcome.standings[seed % 2].rank == 1
        found.update(absurd_moves(match))
    assert wins >= 6
    assert found >= {"attacked a known card that it could not kill", "dropped its own plan"}


@pytest.mark.parametrize(
    ("players", "options"),
    [
        (2, {}),
        (2, {"wagers": pb.WAGERS_DISTINCT, "strict_facing": False, "underdogs": True}),
        (3, {"wagers": pb.WAGERS_SEALED, "long_variant": True}),
    ],
)
def test_it_makes_no_absurd_move(players, options):
    for seed in range(3):
        match = play(SoldierSpy(), [SoldierSpyBot()] * players, seed, pb.Config(**options))
        assert list(absurd_moves(match)) == []


@pytest.mark.parametrize(
    ("ours", "theirs", "wagers"),
    [
        ("Q♥", "J♣", pb.WAGERS_OPEN),  # The Jack would deflect it.
        ("Q♦", "K♦", pb.WAGERS_OPEN),  # The King is immune.
        ("J♦", "Q♠", pb.WAGERS_OPEN),  # The Queen's player would name the difference.
        ("J♠", "Q♦", pb.WAGERS_DISTINCT),
    ],
)
def test_it_makes_no_hopeless_attack_even_to_put_off_a_stalemate(ours, theirs, wagers):
    war = with_shown(War(ours + ALONE, theirs + ALONE, wagers=wagers), f"{ours} {theirs}")
    with war.given() as state:
        state.turn = 3
    assert choice(war) == pb.EndRound()


@pytest.mark.parametrize("wagers", [pb.WAGERS_OPEN, pb.WAGERS_SEALED])
def test_its_shown_spade_wins_the_tie_against_a_known_card(wagers):
    war = with_shown(War("2♠ J♥" + ALONE, "J♦" + ALONE, wagers=wagers), "2♠ J♦")
    assert play_round(war).one(pb.DuelResolved).winner.handle == war["2♠"]


def test_it_knows_that_an_exposed_spade_is_not_tired_by_a_spades_fatigue():
    war = with_shown(War("9♥ | J♦ | - | -", "K♠" + ALONE, under="9♠"), "K♠")
    with war.given() as state:
        state.pieces[war["K♠"]].exposed = True
    assert choice(war) == pb.EndRound()


def test_it_splits_a_club_that_can_kill_two():
    war = War("9♣ | J♦ | - | -", "4♣ 5♣ | - | Q♦ | -")
    killed = play_round(war).of(pb.CardKilled)
    assert {fact.card.handle for fact in killed} == {war["4♣"], war["5♣"]}


def test_it_joins_weak_cards_against_a_commander():
    war = War("6♣ 4♣ | - | J♦ | -", "Q♣ | - | - | -")
    assert play_round(war).one(pb.FightResolved).attack_strength == 10


def test_it_gives_up_an_idle_spade_to_aim_a_blind_attack():
    war = War("10♦ | 2♠ | J♦ | -", "Q♥ 3♥ | - | - | -")
    facts = play_round(war)
    assert facts.one(pb.CardSeen).spade.handle == war["2♠"]
    assert facts.one(pb.AttackDeclared).target.handle == war["Q♥"]


def test_it_exchanges_a_strong_card_to_where_it_can_strike():
    war = War("2♦ | Q♣ 10♦ | - | -", "K♣ | - | - | -")
    facts = play_round(war)
    assert facts.of(pb.CardsExchanged) and war.ranks == {1: 1, 2: 2}


def test_it_draws_out_a_jack_when_another_spell_can_follow():
    war = War("- | 10♥ | Q♥ | -", "J♣" + ALONE)
    facts = play_round(war)
    assert facts.of(pb.SpellDeflected) and war.ranks == {1: 1, 2: 2}


@pytest.mark.parametrize(("attacker", "answer"), [("10♣", pb.Hide), ("9♣", pb.Pass)])
def test_it_hides_a_commander_only_from_what_could_kill_it(attacker, answer):
    war = War(attacker, "Q♥ A♦")
    war.declare(attacker, "Q♥")
    assert isinstance(choice(war), answer)


def test_it_drops_a_hopeless_plan_that_it_takes_over():
    war = War("2♦", "9♣")
    war.plan("2♦")
    assert choice(war) == pb.DropPlan()


def test_it_goes_for_a_face_card_that_it_can_kill():
    war = War("10♦ | - | - | -", "2♣ Q♣ 9♣ | - | - | -")
    war.do(choice(war))
    assert choice(war) == pb.DeclareAttack(target=war["Q♣"])


def test_it_names_the_difference_when_it_knows_both_cards():
    war = War("9♠", "3♥")
    with war.given() as state:
        state.pieces[war["9♠"]].seen_by = (2,)
    war.attack("9♠", "3♥")
    assert choice(war) == pb.Wager(difference=6)


def test_it_takes_as_long_to_pass_with_a_defence_as_with_none():
    bot, patience = SoldierSpyBot(), {}
    for seed in range(3):
        match, chance = start_match(SoldierSpy(), 2, seed), Chance.from_seed(seed)
        while match.table.outcome is None:
            for seat in match.table.state.waiting:
                view, legal = view_for(match, seat), legal_for(match, seat)
                if view.phase == pb.PHASE_ANSWER:
                    chosen = bot.choose(seat, view, legal, True, chance)
                    patience.setdefault(len(legal) > 1, set()).add(chosen.patience)
            step(match, [bot, bot])
    assert patience[True] == patience[False]


def test_a_search_that_it_guides_cannot_peek():
    check_bot(
        SoldierSpy(), SearchBot(SoldierSpyBot(), steps=1), decisions=20, wagers=pb.WAGERS_SEALED
    )


def test_an_army_with_a_commander_is_appraised_above_a_larger_one_with_none():
    war = War("J♦" + ALONE, "Q♣" + ALONE, "10♦ 9♦ | 10♥ 9♥ | 10♠ 9♠ | -")
    worths = SoldierSpy().appraise(war.state)
    assert worths[1] > worths[2] > worths[3]


def test_the_figures_add_up_to_what_happened():
    game = SoldierSpy()
    match = play(game, [SoldierSpyBot()] * 2, 1)
    state, facts = match.table.state, facts_in(match, match.entries_after(0))
    figures = list(game.figures(state, facts, match.table.outcome))

    def total(measure):
        return sum(figure.value for figure in figures if figure.measure == measure)

    kills = sum(len(fact.killers) for fact in facts if isinstance(fact, pb.CardKilled))
    assert total("Kills, by rank") == total("Kills, by suit") == kills > 0
    duels = [figure for figure in figures if figure.measure == "Duels won, by attacker"]
    assert len(duels) == sum(isinstance(fact, pb.DuelResolved) for fact in facts) > 0
    assert all(figure.value for figure in duels if "Spade" in figure.label)
    assert total("Survival, by rank") == total("Survival, by suit") == 32 - len(state.cleared)
