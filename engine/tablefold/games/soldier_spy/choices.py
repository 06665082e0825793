"""What each seat is asked, and what it may do."""

from collections.abc import Iterator

from google.protobuf.message import Message

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import Legal, Prompt, Ranged
from tablefold.games.soldier_spy import ballistas, combat, commanders, plans, setup
from tablefold.games.soldier_spy.codes import Ask
from tablefold.games.soldier_spy.state import Plan, State

_ASKS = {
    pb.PHASE_SETUP: Ask.SET_UP,
    pb.PHASE_DIRECTION: Ask.CHOOSE_DIRECTION,
    pb.PHASE_ROUND: Ask.PLAY_ROUND,
    pb.PHASE_ANSWER: Ask.ANSWER_ATTACK,
    pb.PHASE_DUEL: Ask.WAGER,
    pb.PHASE_SACRIFICE: Ask.SAVE_BALLISTA,
    pb.PHASE_STOP: Ask.ANSWER_STOP,
}

ANSWERS: dict[type[Message], tuple[Ask, ...]] = {
    pb.SwapUnits: (Ask.SET_UP,),
    pb.MoveAce: (Ask.SET_UP,),
    pb.FinishSetup: (Ask.SET_UP,),
    pb.ChooseDirection: (Ask.CHOOSE_DIRECTION,),
    pb.PlanAttack: (Ask.PLAY_ROUND,),
    pb.JoinAttack: (Ask.PLAY_ROUND,),
    pb.SplitAttack: (Ask.PLAY_ROUND,),
    pb.DeclareAttack: (Ask.PLAY_ROUND,),
    pb.PlanLook: (Ask.PLAY_ROUND,),
    pb.Look: (Ask.PLAY_ROUND,),
    pb.DropPlan: (Ask.PLAY_ROUND,),
    pb.LendImmunity: (Ask.PLAY_ROUND, Ask.ANSWER_ATTACK),
    pb.ExchangeCards: (Ask.PLAY_ROUND,),
    pb.Deflect: (Ask.ANSWER_ATTACK,),
    pb.Hide: (Ask.ANSWER_ATTACK,),
    pb.Pass: (Ask.ANSWER_ATTACK, Ask.SAVE_BALLISTA),
    pb.Wager: (Ask.WAGER,),
    pb.Sacrifice: (Ask.SAVE_BALLISTA,),
    pb.ProposeStop: (Ask.PLAY_ROUND,),
    pb.AnswerStop: (Ask.ANSWER_STOP,),
    pb.EndRound: (Ask.PLAY_ROUND,),
}
"""Every action, and the prompts that it answers."""


def prompts(state: State) -> Iterator[Prompt]:
    for seat in state.waiting:
        yield Prompt(seat, _ASKS[state.phase], state.question)
    if state.config.time_limit_seconds:
        yield Prompt(0, Ask.TIME_LIMIT, seconds=state.config.time_limit_seconds)


def default_action(state: State) -> Message:
    match state.phase:
        case pb.PHASE_SETUP:
            return pb.FinishSetup()
        case pb.PHASE_DIRECTION:
            return pb.ChooseDirection(direction=pb.DIRECTION_LEFT)
        case pb.PHASE_ROUND:
            return pb.EndRound()
        case pb.PHASE_DUEL:
            return pb.Wager(difference=combat.wagers(state)[0])
        case pb.PHASE_STOP:
            return pb.AnswerStop(accept=False)
    return pb.Pass()


def legal_key(state: State, seat: int) -> object:
    """While all set up at once, only a seat's own steps change its choices."""
    is_setting_up = state.phase == pb.PHASE_SETUP and seat in state.arranging
    return state.secret_steps[seat] if is_setting_up else None


def legal_actions(state: State, seat: int) -> Iterator[Legal]:
    if seat not in state.waiting:
        return
    match state.phase:
        case pb.PHASE_SETUP:
            yield from _in_setup(state, seat)
        case pb.PHASE_DIRECTION:
            yield from (pb.ChooseDirection(direction=each) for each in setup.DIRECTIONS)
        case pb.PHASE_ROUND:
            plan = state.round.plan
            yield from _with_plan(state, seat, plan) if plan else _in_round(state, seat)
            yield pb.EndRound()
        case pb.PHASE_ANSWER:
            yield from _in_answer(state, seat)
        case pb.PHASE_DUEL:
            yield from (pb.Wager(difference=number) for number in combat.wagers(state))
        case pb.PHASE_SACRIFICE:
            yield pb.Pass()
            yield from (pb.Sacrifice(diamond=p.handle) for p in combat.saviours(state, seat))
        case pb.PHASE_STOP:
            yield from (pb.AnswerStop(accept=accept) for accept in (False, True))


def _in_setup(state: State, seat: int) -> Iterator[Legal]:
    yield pb.FinishSetup()
    if state.has_secret_step(seat):
        yield from (pb.SwapUnits(positions=pair) for pair in setup.UNIT_SWAPS)
        for ace, number in setup.ace_moves(state, seat):
            yield pb.MoveAce(ace=ace.handle, number_card=number.handle)


def _loans(state: State, seat: int) -> Iterator[Legal]:
    for king, borrower in commanders.loans(state, seat):
        yield pb.LendImmunity(king=king.handle, borrower=borrower.handle)


def _in_round(state: State, seat: int) -> Iterator[Legal]:
    if state.has_secret_step(seat):
        for plan in plans.openings(state):
            [lead] = plan.cards
            if plan.look:
                yield pb.PlanLook(spade=lead)
            else:
                yield pb.PlanAttack(lead=lead, ballista=plan.ballista)
    yield from _loans(state, seat)
    for queen, cards in commanders.exchanges(state, seat):
        yield pb.ExchangeCards(queen=queen, cards=cards)
    if not state.round.proposed:
        yield from (pb.ProposeStop(tie=tie) for tie in (False, True))


def _with_plan(state: State, seat: int, plan: Plan) -> Iterator[Legal]:
    targets = [piece.handle for piece in plans.targets(state, plan)]
    if plan.look:
        yield from (pb.Look(target=target) for target in targets)
    elif plans.is_in_order(state, plan):
        yield from (pb.DeclareAttack(target=target) for target in targets)
    if state.has_secret_step(seat):
        yield from (pb.JoinAttack(card=piece.handle) for piece in plans.joiners(state, plan))
        if most := plans.greatest_share(state, plan):
            for target in targets:
                yield Ranged(pb.SplitAttack(target=target, share=1), "share", 1, most)
    yield pb.DropPlan()


def _in_answer(state: State, seat: int) -> Iterator[Legal]:
    yield pb.Pass()
    yield from _loans(state, seat)
    for jack, heart in commanders.deflections(state, seat):
        yield pb.Deflect(jack=jack.handle, heart=heart.handle)
    yield from (pb.Hide(ballista=piece.handle) for piece in ballistas.shelters(state))
