from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.bots import RandomBot
from tablefold.bots.soldier_spy import SoldierSpyBot
from tablefold.engine import Chance
from tablefold.engine.present.position import legal_for, view_for
from tablefold.games.soldier_spy import SoldierSpy
from tablefold.search.headless import facts_in, play, start_match, step
from tests.games.soldier_spy.positions import War


def choice(war):
    [(seat, _)] = war.asked
    return SoldierSpyBot().choose(seat, war.view(seat), war.legal(seat), True, Chance(b"")).action


def test_it_beats_the_random_bot():
    wins = 0
    for seed in range(12):
        bots = [RandomBot(), RandomBot()]
        bots[seed % 2] = SoldierSpyBot()
        wins += play(SoldierSpy(), bots, seed).table.outcome.standings[seed % 2].rank == 1
    assert wins >= 9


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


def test_the_figures_add_up_to_what_happened():
    game = SoldierSpy()
    match = play(game, [SoldierSpyBot()] * 2, 1)
    state, facts = match.table.state, facts_in(match, match.entries_after(0))
    figures = list(game.figures(state, facts, match.table.outcome))

    def total(measure):
        return sum(figure.value for figure in figures if figure.measure == measure)

    kills = sum(len(fact.killers) for fact in facts if isinstance(fact, pb.CardKilled))
    assert total("Kills, by rank") == total("Kills, by suit") == kills > 0
    assert total("Survival, by rank") == total("Survival, by suit") == 32 - len(state.cleared)
