"""How long a bot takes tells nothing hidden."""

import pytest

from tablefold.bots import Bot, Choice
from tablefold.search.headless import start_match, step
from tablefold.testing import CheckFailed, check_game
from tests.testing.toy import Toy, pb


class HurriesWithALowCard(Bot):
    def choose(self, seat, view, legal, asked, chance):
        return Choice(pb.Pass(), patience=0.5 if view.card <= 10 else 1)


class PondersAHighBet(Bot):
    """Its two moves differ, but they are sealed."""

    def choose(self, seat, view, legal, asked, chance):
        amount = 1 if view.card <= 10 else 3
        return Choice(pb.Bet(amount=amount), patience=amount)


class PacesItselfByItsCard(Bot):
    def choose(self, seat, view, legal, asked, chance):
        self.card = view.card
        return Choice(pb.Pass())

    def delay_seconds(self, choice, reaction_seconds, chance):
        return self.card / 10


class DrawsQuicklyInPlainSight(Bot):
    def choose(self, seat, view, legal, asked, chance):
        return Choice(pb.Draw(), 0.5) if view.card <= 10 else Choice(pb.Pass(), 1 + view.turn)


class RollsForEachPip(Bot):
    def choose(self, seat, view, legal, asked, chance):
        for _ in range(view.card):
            chance.die()
        return Choice(pb.Pass())


@pytest.fixture
def toy_with(tmp_path, monkeypatch):
    """The toy game, with a bot installed as anyone's would be."""

    def install(bot):
        name = bot.__name__
        (package := tmp_path / f"{name}-1.dist-info").mkdir()
        (package / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (package / "entry_points.txt").write_text(f"[tablefold.bots]\n{name} = {__name__}:{name}\n")
        monkeypatch.syspath_prepend(tmp_path)
        return type("Toy", (Toy,), {"id": name})()

    return install


@pytest.mark.parametrize("bot", [HurriesWithALowCard, PondersAHighBet, PacesItselfByItsCard])
def test_the_checker_catches_a_delay_that_depends_on_a_secret(toy_with, bot):
    with pytest.raises(CheckFailed, match=r"seat \d's bot takes [\d.]+ seconds") as failure:
        check_game(toy_with(bot))
    assert failure.value.law == "delay-leak"


@pytest.mark.parametrize("bot", [DrawsQuicklyInPlainSight, RollsForEachPip])
def test_the_checker_allows_a_delay_that_tells_no_more_than_the_move(toy_with, bot):
    assert check_game(toy_with(bot), thoroughness=1).examined


def test_in_a_simulation_the_draws_of_a_choice_leave_its_delay_alone():
    times = set()
    for card in range(1, 6):
        match = start_match(Toy(), 2, seed=1)
        match.table.state.hands[1] = [card]
        step(match, [RollsForEachPip()] * 2)
        times.add(match.last.time_micros)
    assert len(times) == 1
