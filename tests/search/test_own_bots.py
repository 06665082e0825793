"""`simulate --bot`: bots by name, and what is said when one goes wrong."""

import json
import sys

import pytest

from tablefold.api.mad.v1 import mad_pb2
from tablefold.api.takeover.v1 import takeover_pb2
from tablefold.bots import Bot, Choice
from tablefold.search import ThinkingBot
from tests.cli.shell import spawned, tablefold

CHATTY = """
from tablefold.bots import Bot, Choice, action_of

print("loading")

class Chatty(Bot):
    def choose(self, seat, view, legal, asked, chance):
        print("thinking")
        return Choice(action_of(legal[0]))
"""


class Faulty(Bot):
    def choose(self, seat, view, legal, asked, chance):
        return self.answer(legal)


class FaultyThinker(ThinkingBot):
    def think(self, situation):
        return situation.history()[10**6]


@pytest.fixture
def complaint(monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", sys.modules[__name__])
    return lambda game, bots: tablefold("simulate", game, "--bot", bots, "--workers", 1, code=1).err


def test_workers_find_a_bot_in_the_current_folder_and_its_prints_stay_out_of_the_results(tmp_path):
    (tmp_path / "mine.py").write_text(CHATTY)
    call = ["takeover", "--bot", "mine:Chatty, Random", "--games", 2, "--workers", 2, "--json"]
    with spawned("simulate", *call, cwd=tmp_path) as process:
        out, err = process.communicate()
    result = json.loads(out)
    assert result["bots"] == [e["label"] for e in result["scores_by_bot"]]
    assert result["bots"] == ["mine:Chatty", "random"]
    assert "thinking" in err


def test_a_search_bot_plays():
    call = ["takeover", "--bot", "search:20", "--bot", "random", "--games", 1, "--json"]
    [result] = tablefold("simulate", *call).objects
    assert [estimate["label"] for estimate in result["wins_by_bot"]] == ["search:20", "random"]


@pytest.mark.parametrize(
    ("game", "answer", "words"),
    [
        ("takeover", lambda legal: legal[0], "returned DeclareWar from choose, not a Choice"),
        ("takeover", lambda legal: Choice(3), "returned int from choose"),
        ("takeover", lambda legal: Choice(takeover_pb2.Slap()), "chose Slap, which was not"),
        ("takeover", lambda legal: Choice(mad_pb2.Pass()), "is not an action of takeover"),
        ("takeover", lambda legal: sys.exit(4), "SystemExit: 4"),
        ("domination", lambda legal: None, "returned None from choose, though play waits"),
    ],
)
def test_a_bots_mistake_is_laid_to_it(complaint, monkeypatch, game, answer, words):
    monkeypatch.setattr(Faulty, "answer", staticmethod(answer), raising=False)
    said = complaint(game, "random,mine:Faulty")
    assert "the bot mine:Faulty in seat" in said and words in said


def test_an_error_in_a_bot_shows_where(complaint):
    said = complaint("takeover", "mine:FaultyThinker")
    assert "In match 1, the bot mine:FaultyThinker" in said and "IndexError" in said
    assert f'File "{__file__}", line' in said and "situation.history()[10**6]" in said


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--bot", "clever"], "There is no bot 'clever'"),
        (["--bot", "random,"], "names with commas between"),
        (["--bot", "nowhere:Bot"], "nowhere:Bot fails to load"),
        (["--bot", "random", "--bot-level", "random"], "either"),
        (["--bot-level", "search:5"], "give --bot"),
    ],
)
def test_a_wrong_name_says_why(flags, words):
    assert words in tablefold("simulate", "takeover", *flags, code=2).err
