"""`tablefold replay`, on files and on a real server."""

import json
from base64 import b64encode

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1.match_pb2 import BotSeat, MatchSettings
from tablefold.bots import sensible_bot
from tablefold.cli import main
from tablefold.cli.commands.replay.changes import Change, changes_between
from tablefold.cli.commands.replay.opening import open_replay
from tablefold.cli.config import tokens
from tablefold.client import Client
from tablefold.engine import ALL, SPECTATOR, find_game, installed_games, write_archive
from tablefold.engine.kit import card_name
from tablefold.games.takeover import Takeover
from tablefold.search.headless import play
from tests.support.coups import CONFIG, way_to_a_coup
from tests.support.sitting import REACTION, Sitting, forge

STARTED, COUP, WON, LAST = 5, 6, 9, 14


@pytest.fixture
def replay(monkeypatch, capsys):
    """Run `tablefold replay ...`, which must exit with `code`. Gives stdout, or else stderr."""

    def run(*arguments, code=0):
        monkeypatch.setattr("sys.argv", ["tablefold", "replay", *map(str, arguments)])
        with pytest.raises(SystemExit) as exited:
            main()
        out, err = capsys.readouterr()
        assert exited.value.code == code, out + err
        if "--json" in arguments:
            return [json.loads(line) for line in out.splitlines()]
        return err if code else out

    return run


@pytest.fixture(scope="module")
def sitting():
    """A coup that seat 3 reaches first and seat 2 wins, some talk, and an abort."""
    seed, _ = way_to_a_coup(3, decisive=False)
    sitting = Sitting(
        find_game("takeover"), 3, config=CONFIG, keyed={"seed": seed}, arbitration=REACTION
    )
    sitting.wait(1_000).act(1, pb.DeclareWar())
    sitting.wait(310).act(3, pb.Slap(), reacted=300)
    sitting.wait(70).act(2, pb.Slap(), reacted=270)
    sitting.wait(500).act(1, pb.Slap(), seen=COUP)
    sitting.talk(3, "[red]no\x1b[2J way")
    assert sitting.close().seq == LAST
    return sitting


@pytest.fixture
def file(tmp_path, sitting):
    path = tmp_path / "m.tfm"
    path.write_bytes(write_archive(sitting.log))
    return path


def test_log_gives_a_line_for_each_event_and_keeps_text_as_text(replay, file):
    lines = replay("log", file).splitlines()
    assert len(lines) == LAST
    assert lines[COUP - 1] == " 6   0:01.000  P1 turns a Joker: coup d'état!"
    assert lines[11].endswith(r'P3 says: "[red]no\x1b[2J way"')


@pytest.mark.parametrize(
    ("filters", "seqs"),
    [
        ("--seat 2", [3, 8, 9]),
        ("--kind race_lost --kind TALK", [10, 11, 12]),
        ("--from 6 --to 8", [6, 7, 8]),
        ("--seat 1 --seat 3 --kind race-lost --from 11 --to 999", [11]),
    ],
)
def test_log_filters(replay, file, filters, seqs):
    assert [event["seq"] for event in replay("log", file, "--json", *filters.split())] == seqs


@pytest.mark.parametrize(
    ("flags", "hands"),
    [("", [5, 5, 5]), ("--as all", [5, 5, 5]), ("--as 2", [0, 5, 0]), ("--as spectator", [0] * 3)],
)
def test_show_looks_through_the_eyes_asked_for(replay, file, flags, hands):
    [update] = replay("show", file, "--at", COUP, "--json", *flags.split())
    assert (update["seq"], update["view"]["phase"]) == (COUP, "PHASE_COUP")
    assert [len(seat.get("hand", ())) for seat in update["view"]["seats"]] == hands


def test_show_draws_the_table_and_says_when_there_is_none(replay, file, sitting):
    shown = replay("show", file, "--at", WON, "--as", 1)
    assert "event 9 of 14, seen by seat 1, P1" in shown
    assert all(card_name(card) in shown for card in sitting.state.hands[1] if card > 15)
    assert "Waiting for P2 (TURN_TRIGGER)." in shown
    assert "had not started" in replay("show", file, "--at", 2)
    assert "event 14 of 14" in replay("show", file)


def test_diff_names_what_changed(replay, file):
    rows = [
        " ".join(line.split())
        for line in replay("diff", file, 6, 9, "--as", "spectator").splitlines()
    ]
    assert rows == [
        "phase PHASE_COUP → PHASE_CAPTURED",
        "seats[seat=2].spoils_size 0 → 16",
        "battlefield lost Joker",
        "deck_size 40 → 25",
        "captor 0 → 2",
    ]
    assert {"path": "deck_size", "before": 0, "after": 41} in replay("diff", file, 1, 5, "--json")
    assert replay("diff", file, 1, 2, "--json") == replay("diff", file, 9, 12, "--json") == []


def test_diff_sees_a_message_come_and_change():
    offered = pb.View(treaty=pb.TreatyView(proposer=1, waiting=[2, 3]))
    answered = pb.View(treaty=pb.TreatyView(proposer=1, waiting=[3]))
    assert [(c.path, c.before) for c in changes_between(pb.View(), offered)] == [("treaty", None)]
    assert changes_between(offered, answered) == [Change("treaty.waiting", [2, 3], [3])]


def test_races_gives_the_margins_and_what_each_saw_and_reported(replay, file):
    [race] = replay("races", file, "--json")
    facts = ("seat", "action", "seen_seq", "reaction_micros", "delay_micros", "margin_micros")
    assert race["seq"] == WON
    assert [[each.get(name) for name in facts] for each in (race["winner"], *race["losers"])] == [
        [2, "Slap", COUP, 270_000, 380_000, None],
        [3, "Slap", COUP, 300_000, 310_000, 30_000],
        [1, "Slap", COUP, None, 880_000, 610_000],
    ]
    assert race["winner"]["reaction_micros_text"] == "270000"
    words = " ".join(replay("races", file, "--as", 3).split())
    assert "won 2 P2 - - - - - lost 3 P3 Slap event 6 300.0 ms 310.0 ms 30.0 ms" in words


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("log --as 4", "--as must be one of 1, 2, 3, spectator, all"),
        ("log --kind actoin", "Did you mean action?"),
        ("log --seat 4", "no seat 4"),
        ("log --from 5 --to 4", "--to 4 is before --from 5"),
        ("show --at 15", "no event 15: this match has 1 to 14"),
        ("diff 0 3", "no event 0"),
        ("verify --cursor 3:abc", "SEQ:MARK"),
    ],
)
def test_a_wrong_call_says_what_is_allowed(replay, file, call, words):
    command, *rest = call.split()
    assert words in replay(command, file, *rest, code=2)


@pytest.mark.parametrize("command", ["log", "verify"])
def test_a_file_that_cannot_be_read_gets_a_clear_message(replay, file, sitting, command):
    whole = file.read_bytes()
    for content, words in [
        (b"", "is empty"),
        (b"PK\x03\x04", "not a Tablefold match"),
        (whole[:-1], "Event 14 is"),
        (write_archive(sitting.log[:-1]), "Event 14 is"),
        (whole[:11] + b"\xff" + whole[12:], "Upgrade"),
        (Sitting().archive(), "There is no game 'snatch'"),
    ]:
        file.write_bytes(content)
        code = 2 if command == "log" and "no game" in words else 1
        assert words in replay(command, file, code=code)
    assert "No such file" in replay(command, file.with_name("other.tfm"), code=1)


def test_verify_takes_a_kept_cursor_in_any_form(replay, file, sitting, tmp_path):
    mark = sitting.log[WON - 1].mark
    text, checkpoint = b64encode(mark).decode(), tmp_path / "place.json"
    assert "holds no cursor" in replay("verify", file, "--checkpoint", checkpoint, code=1)
    checkpoint.write_text(json.dumps({"match_id": "m", "seq": WON, "mark": text}))
    for kept in (f"--cursor=9:{text}", f"--cursor=9:{mark.hex()}", f"--checkpoint={checkpoint}"):
        [verdict] = replay("verify", file, kept, "--json")
        assert (verdict["passed"], verdict["events"], verdict["kept_seq"]) == (True, LAST, WON)
    assert "Event 8 is bad" in replay("verify", file, "--cursor", f"8:{text}", code=1)


def test_verify_names_a_forged_event_and_log_does_not_trip_on_it(replay, file, sitting):
    records = sitting.records
    records[WON - 1].facts[-1].cover.type_url = "type.googleapis.com/no.Such"
    file.write_bytes(write_archive(forge(records)))
    [verdict] = replay("verify", file, "--json", code=1)
    assert (verdict["passed"], verdict["bad_seq"]) == (False, WON)
    assert "Event 9 is damaged" in replay("log", file, "--as", "spectator", code=1)


def test_verify_does_not_pass_a_match_of_rules_that_it_no_longer_has(replay, file, monkeypatch):
    monkeypatch.setattr(Takeover, "rules_version", Takeover.rules_version + 1)
    assert "Only partly verified. 14 of its 14 events" in replay("verify", file, code=1)
    assert len(replay("log", file, "--json")) == LAST


def test_a_file_can_be_stepped_through_in_any_order(file):
    with open_replay(str(file), None, None) as source:
        assert source.viewers == [ALL, SPECTATOR, 1, 2, 3]
        forwards = [source.update_at(seq, 2) for seq in range(1, LAST + 1)]
        assert [source.update_at(seq, 2) for seq in range(LAST, 0, -1)] == forwards[::-1]
        assert [update.event for update in forwards] == list(source.events(2))


@pytest.mark.parametrize("game", installed_games(), ids=lambda game: game.id)
def test_every_command_reads_every_game(replay, tmp_path, game):
    match, file = play(game, [sensible_bot(game.id)] * game.min_players, 1), tmp_path / "m.tfm"
    file.write_bytes(write_archive(match.entries_after(0)))
    assert len(replay("log", file, "--json")) == match.seq
    assert match.table.outcome.text in replay("show", file, "--at", match.seq - 1)
    assert "→" in replay("diff", file, 6, match.seq)
    assert replay("races", file) == ""
    assert replay("verify", file).startswith(f"Verified: {game.id}")


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_SERVER", server.address)
    with Client(server.address) as client:
        yield client


def test_a_match_on_a_server_reads_the_same_as_its_export(replay, client, tmp_path):
    bots = [BotSeat(reaction_seconds=0)] * 2
    match_id = client.create_match("takeover", players=2, bots=bots).match.match_id
    with client.subscribe(match_id) as updates:
        *_, last = updates
    file = tmp_path / "m.tfm"
    assert replay("export", match_id, file, "--json")[0]["events"] == last.cursor.seq
    kept = f"--cursor={last.cursor.seq}:{last.cursor.mark.hex()}"
    for command, *rest in (["log"], ["show", "--at=9"], ["diff", 4, 9], ["races"]):
        for eyes in ("--as=all", "--as=2", "--as=spectator"):
            served, filed = (replay(command, at, *rest, eyes, "--json") for at in (match_id, file))
            assert served == filed
    assert replay("verify", match_id, kept) == replay("verify", file, kept)


def test_a_live_match_is_seen_only_within_the_callers_rights(replay, client, tmp_path):
    settings = MatchSettings(spectators="SPECTATORS_NOBODY")
    match_id = client.create_match("takeover", players=3, settings=settings).match.match_id
    seats = [client.join_match(match_id).token for _ in range(3)]

    def hands(*flags):
        [update] = replay("show", match_id, "--json", *flags)
        return [seat["seat"] for seat in update["view"]["seats"] if "hand" in seat]

    assert "no spectators" in replay("log", match_id, code=1)
    assert hands("--token", seats[2]) == [3]
    tokens.remember(match_id, "seat", seats[0])
    assert (hands(), hands("--as", "spectator")) == ([1], [])
    for token in (seats[1], "replaced-since-it-was-remembered"):
        tokens.remember(match_id, "seat", token)
    assert (hands(), hands("--as", 1), hands("--as", 2)) == ([], [1], [2])
    assert "seat 3 needs its token" in replay("show", match_id, "--as", 3, code=1)
    assert "nobody sees it whole" in replay("log", match_id, "--as", "all", code=1)
    assert "not one of match" in replay("log", match_id, "--token", "x" * 22, code=1)
    assert "until it has closed" in replay("verify", match_id, code=1)
    assert "until it has closed" in replay("export", match_id, tmp_path / "m.tfm", code=1)
    assert not (tmp_path / "m.tfm").exists()
    assert "nosuchmatch" in replay("log", "nosuchmatch", code=1)
