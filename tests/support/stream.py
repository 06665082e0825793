"""A bare `Play` stream that keeps all that it is sent."""

from collections import defaultdict

from tablefold.api.v1.play_pb2 import PlayRequest, Subscription, SubscriptionMove


class Stream:
    def __init__(self, wire):
        self._call = wire.play.Play()
        self.frames, self.results, self.ended, self.caught_up = [], [], [], set()
        self.updates = defaultdict(list)

    async def subscribe(self, tables, seat=0, **fields):
        """`tables` is by subscription id. It waits until each has caught up."""
        asked = [
            Subscription(id=number, match_id=table.id, token=table.tokens.get(seat), **fields)
            for number, table in tables.items()
        ]
        await self._call.write(PlayRequest(subscribe=asked))
        await self.until(lambda: self.caught_up >= tables.keys())
        return self

    async def send(self, moves):
        """One frame, of pairs of a subscription id and a move."""
        tagged = [SubscriptionMove(subscription_id=number, move=move) for number, move in moves]
        await self._call.write(PlayRequest(moves=tagged))

    async def answers(self, moves):
        before = len(self.results)
        await self.send(moves)
        await self.until(lambda: len(self.results) >= before + len(moves))
        return self.results[before:]

    async def until(self, condition):
        while not condition():
            self.frames.append(frame := await self._call.read())
            for delivery in frame.deliveries:
                assert not delivery.HasField("error"), delivery
                if delivery.HasField("update"):
                    self.updates[delivery.subscription_id].append(delivery.update)
                if delivery.HasField("result"):
                    self.results.append(delivery.result)
                if delivery.caught_up:
                    self.caught_up.add(delivery.subscription_id)
                if delivery.ended:
                    self.ended.append(delivery.subscription_id)

    async def events_through(self, number, seq):
        updates = self.updates[number]
        await self.until(lambda: updates and updates[-1].cursor.seq >= seq)
        return [update.event for update in updates if update.HasField("event")]
