"""The terminal table on positions that a test sets, with no server and so no races."""

import asyncio
from contextlib import asynccontextmanager

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.lobby_pb2 import GameInfo
from tablefold.api.v1.match_pb2 import LegalAction, MatchInfo, Prompt
from tablefold.api.v1.play_pb2 import Update
from tablefold.cli.commands.play.menu import Offer
from tablefold.cli.commands.play.seat import Moment, Seat
from tablefold.cli.commands.play.table import Table
from tablefold.cli.terminal.drawing import elements_of
from tablefold.engine.present.layouts import Layouts, whole_of
from tablefold.engine.present.position import Drawing, view_for, whole_update
from tests.cli.piloting import until


class StagedSeat(Seat):
    is_connected, present_seats = True, None

    def __init__(self, game_id):
        super().__init__(None, GameInfo(game=game_id), "staged", "", is_temporary=True)
        self.sent = []
        self.show = None

    async def follow(self, on_change):
        def show(moment):
            self.now = moment
            self.events.append(moment.update.event)
            on_change()

        self.show = show
        await asyncio.Event().wait()

    async def act(self, action, seen):
        self.sent.append(action)
        return ""


@asynccontextmanager
async def staged(moment, size=(80, 24)):
    table = Table(StagedSeat(moment.match.game))
    async with table.run_test(size=size) as pilot:
        await until(lambda: table.seat.show)
        table.seat.show(moment)
        await until(lambda: table.on_screen is moment)
        yield table, pilot


def moment_of(sitting, seat):
    """For a game that has a drawing of its own."""
    match = sitting.match
    update = whole_update(match, seat, drawing=Drawing(Layouts()))
    offers = [Offer(each, match.codec.action(each.action)) for each in update.legal_actions.actions]
    return Moment(update, update.match, view_for(match, seat), offers, {}, elements_of(update))


def offer(text, *picks, kind="move", contested=False):
    action = {"type_url": kind, "value": text.encode()}
    legal = LegalAction(text=text, action=action, picks=picks, contested=contested)
    return Offer(legal, legal)


def drawn(root, offers, asks="", opened_seq=1):
    """For a game that has only a layout, after an event that was not the seat's own."""
    prompts = [Prompt(seat=1, kind="ASK", text=asks, opened_seq=opened_seq)] if asks else []
    event = {"kind": event_pb2.EVENT_KIND_ACTION, "text": "Bob moves."}
    update = Update(seat=1, prompts=prompts, layout=whole_of(root), event=event)
    match = MatchInfo(game="staged", status=match_pb2.MATCH_STATUS_PLAYING)
    return Moment(update, match, update, offers, elements_of(update), elements_of(update))
