"""A tiny game for the referee's tests, with turns, a die, a secret, a race and a table's timer.

Each round a seat rolls a prize, and the first to grab it within two seconds scores it.
"""

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from msgspec import Struct, field

from tablefold.engine import (
    EVERYONE,
    Game,
    Option,
    Prompt,
    Refused,
    UnknownFact,
    only,
    rank,
    sees,
)
from tablefold.engine.kit import left_of

GRAB_SECONDS = 2


def _messages(**fields_by_name):
    """Messages whose fields are all `uint32`, without a .proto file to generate."""
    file = descriptor_pb2.FileDescriptorProto(name="tests/snatch.proto", package="tests.snatch")
    uint32 = descriptor_pb2.FieldDescriptorProto.TYPE_UINT32
    for name, fields in fields_by_name.items():
        message = file.message_type.add(name=name)
        for number, field_name in enumerate(fields.split(), start=1):
            message.field.add(name=field_name, number=number, type=uint32)
    added = descriptor_pool.Default().AddSerializedFile(file.SerializeToString())
    return [message_factory.GetMessageClass(added.message_types_by_name[n]) for n in fields_by_name]


Config, View, Roll, Grab, Peek, Rolled, Grabbed, Peeked, Withdrawn = _messages(
    Config="rounds bonus",
    View="prize peeked",
    Roll="",
    Grab="",
    Peek="number",
    Rolled="prize seq",
    Grabbed="seat seq",
    Peeked="seat number",
    Withdrawn="seat",
)


class State(Struct):
    rounds: int
    scores: dict[int, int]
    roller: int = 1
    prize: int = 0
    opened: list[int] = field(default_factory=list)
    taken: list[int] = field(default_factory=list)
    peeked: dict[int, int] = field(default_factory=dict)
    resigned: list[int] = field(default_factory=list)

    @property
    def playing(self):
        return [seat for seat in self.scores if seat not in self.resigned]


class Snatch(Game):
    id = "snatch"
    title = "Snatch"
    min_players, max_players = 2, 4
    config_type, view_type = Config, View
    options = (Option("rounds", "How many prizes.", 3, 1, 50),)
    actions = (Roll, Grab, Peek)
    facts = (Rolled, Grabbed, Peeked, Withdrawn)
    contested = (Grab,)

    def initial_state(self, config, players):
        return State(config.rounds, dict.fromkeys(range(1, players + 1), 0))

    def start(self, state, context):
        pass

    def decide(self, state, seat, action, context):
        if isinstance(action, Roll):
            context.answering(seat, "ROLL")
            context.emit(Rolled(prize=self.prize(context), seq=context.seq), to=EVERYONE)
        elif isinstance(action, Peek):
            peeked = Peeked(seat=seat, number=action.number)
            context.emit(peeked, to=only(seat), cover=Peeked(seat=seat))
        elif state.prize and context.seen >= state.opened[-1]:
            context.emit(Grabbed(seat=seat, seq=context.seq), to=EVERYONE)
        else:
            raise Refused("NO_PRIZE", "There is nothing to grab.")

    def prize(self, context):
        return context.chance.die()

    def beaten_by(self, state, seat, action, seen):
        rounds = zip(state.opened, state.taken, strict=False)
        beaten = (taken for opened, taken in rounds if opened <= seen < taken)
        return next(beaten, None) if isinstance(action, Grab) else None

    def resign(self, state, seat, context):
        context.emit(Withdrawn(seat=seat), to=EVERYONE)

    def default_action(self, state, prompt):
        return Roll()

    def expire(self, state, prompt, context):
        if prompt.seat:
            super().expire(state, prompt, context)
        else:
            context.emit(Grabbed(seq=context.seq), to=EVERYONE)

    def evolve(self, state, fact):
        if isinstance(fact, Rolled):
            state.prize = fact.prize
            state.opened.append(fact.seq)
        elif isinstance(fact, Grabbed):
            if fact.seat:
                state.scores[fact.seat] += state.prize
            state.prize, state.roller = 0, left_of(state.roller, state.playing)
            state.taken.append(fact.seq)
        elif isinstance(fact, Peeked):
            state.peeked[fact.seat] = fact.number
        elif isinstance(fact, Withdrawn):
            state.resigned.append(fact.seat)
            state.roller = left_of(state.roller - 1, state.playing)
        else:
            raise UnknownFact(fact)

    def prompts(self, state):
        if state.prize:
            return [Prompt(0, "GRAB", len(state.opened), GRAB_SECONDS)]
        return [Prompt(state.roller, "ROLL", len(state.opened))]

    def legal_actions(self, state, seat):
        if state.prize:
            return [Peek(), Grab()]
        return [Peek(), Roll()] if seat == state.roller else [Peek()]

    def outcome(self, state):
        if len(state.taken) < state.rounds and len(state.playing) > 1:
            return None
        return rank("OVER", "It is over.", state.scores, resigned=state.resigned)

    def view(self, state, viewer):
        peeked = sum(number for seat, number in state.peeked.items() if sees(viewer, seat))
        return View(prize=state.prize, peeked=peeked)
