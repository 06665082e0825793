"""The table for a frontend that doesn't know the game. Pick a card, and then its target."""

from collections.abc import Iterable, Iterator

from google.protobuf.message import Message

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.engine import Names, layout, listed
from tablefold.engine.kit import card_name
from tablefold.engine.layout import Choice, Element, Pick, any_order
from tablefold.games.soldier_spy.codes import Ask
from tablefold.games.soldier_spy.combat import MAX_WAGER, wager_form
from tablefold.games.soldier_spy.forced_pass import what_is_lacking
from tablefold.games.soldier_spy.rounds import QUIET_TURNS_TO_STALEMATE
from tablefold.games.soldier_spy.table_armies import armies, card_id, unit_id
from tablefold.games.soldier_spy.text import EFFECTS, known_as

_ASKS: dict[str, str] = {
    Ask.SET_UP: "swap units, trade an Ace for a number card, or finish setting up",
    Ask.CHOOSE_DIRECTION: "choose the direction of play",
    Ask.PLAY_ROUND: "pick a card to attack with or a Ballista to fire, or end the round",
    Ask.ANSWER_ATTACK: "answer the attack with a King, a Jack or a Ballista, or pass",
    Ask.WAGER: "wager on the difference in Strength between the two cards",
    Ask.SAVE_BALLISTA: "give up a Diamond to save the Ballista, or pass",
    Ask.ANSWER_STOP: "answer the proposal to stop",
    Ask.TIME_LIMIT: "The cards are counted when time runs out",
}
_STAGES = ("", "hand to hand", "spells", "shots", "looks")


def ask(kind: str, view: pb.View) -> str:
    if kind != Ask.TIME_LIMIT and (lacking := what_is_lacking(view)):
        return f"pass, with {lacking} (asked so that nobody can tell)"
    if kind == Ask.WAGER and view.config.wagers == pb.WAGERS_SEALED:
        return "wager in secret on the difference in Strength between the two cards"
    if kind != Ask.PLAY_ROUND or not view.HasField("plan"):
        return _ASKS[kind]
    if view.plan.look:
        return "pick a card to look at"
    if view.plan.split_target:
        return "pick the second target"
    return "pick a target, add a card to the attack, or drop the plan"


def draw(view: pb.View, viewer: int, names: Names) -> Element:
    others = armies(view, viewer, names)
    own = others.pop(viewer, None)
    is_wagering = view.phase == pb.PHASE_DUEL and viewer in view.waiting
    return layout.table(
        layout.row("status", *_status(view, names), role="status"),
        *(_player(seat, names) for seat in view.seats[:]),
        layout.column("field", *others.values(), *_records(view, names), role="board"),
        layout.column("own", _wagers(view) if is_wagering else None, own, role="hand", seat=viewer)
        if own
        else None,
    )


def picks(action: Message, view: pb.View, seat: int) -> list[Pick]:
    """A card alone opens its attack, which is free to drop. Its other uses begin with a button."""
    match action:
        case pb.DeclareAttack() | pb.Look():
            return [card_id(action.target)]
        case pb.PlanAttack() if action.ballista:
            return [card_id(action.ballista), card_id(action.lead)]
        case pb.PlanAttack():
            return [card_id(action.lead)]
        case pb.ExchangeCards() if action.queen:
            pair = any_order(map(card_id, action.cards))
            return [Choice("Exchange by a Queen"), card_id(action.queen), pair]
        case pb.ExchangeCards():
            return [Choice("Exchange by Manoeuvres"), any_order(map(card_id, action.cards))]
        case pb.JoinAttack():
            return [card_id(action.card)]
        case pb.SplitAttack():
            return [Choice("Split the attack"), card_id(action.target)]
        case pb.PlanLook():
            return [Choice("Give up a Spade to look"), card_id(action.spade)]
        case pb.LendImmunity() if view.phase == pb.PHASE_ANSWER:
            return [card_id(action.king), Choice("Lend its immunity")]
        case pb.LendImmunity():
            return [Choice("Lend immunity"), card_id(action.king), card_id(action.borrower)]
        case pb.SwapUnits():
            units = any_order(unit_id(seat, position) for position in action.positions)
            return [Choice("Swap two units"), units]
        case pb.MoveAce():
            return [card_id(action.ace), card_id(action.number_card)]
        case pb.Deflect():
            return [card_id(action.jack), card_id(action.heart)]
        case pb.Hide():
            return [card_id(action.ballista), Choice("Hide behind it")]
        case pb.Sacrifice():
            return [card_id(action.diamond), Choice("Give it up")]
        case pb.Pass():
            return [Choice("Pass")]
        case pb.Wager():
            return [_wager_id(action.difference)]
        case pb.ProposeStop():
            return [Choice("Propose to stop"), Choice("As a tie" if action.tie else "With a count")]
    return []


def _wager_id(difference: int) -> str:
    return f"wager {difference}"


def _wagers(view: pb.View) -> Element:
    spoken = view.attacks[0].wagers
    taken = spoken if wager_form(view.config) == pb.WAGERS_DISTINCT else ()
    tokens = (
        layout.token(
            _wager_id(each),
            str(each),
            states=("out",) if each in taken else (),
            label=f"The defender's wager, {each}" if each in spoken else f"Wager {each}",
        )
        for each in range(MAX_WAGER + 1)
    )
    return layout.row("wagers", *tokens, title="Your wager")


def _player(seat: pb.SeatView, names: Names) -> Element:
    return layout.row(
        f"seat {seat.seat}",
        layout.counter(f"commanders {seat.seat}", "Face cards", seat.commanders),
        title=names[seat.seat],
        role="player",
        seat=seat.seat,
        states=("out",) if seat.resigned else (),
    )


def _status(view: pb.View, names: Names) -> Iterator[Element]:
    yield layout.counter("turn", "Turn", view.turn or "setup")
    if view.quiet_turns:
        quiet = f"{view.quiet_turns} of {QUIET_TURNS_TO_STALEMATE}"
        yield layout.counter("quiet", "Turns with no death", quiet)
    if view.stage and view.config.long_variant:
        yield layout.counter("stage", "Stage", _STAGES[view.stage])
    if view.effect:
        yield layout.playing_card("environment", view.environment)
        yield layout.label("effect", EFFECTS[view.effect])
    if view.HasField("stop"):
        proposal = f"{names[view.active_seat]} proposes to stop"
        how = "as a tie" if view.stop.tie else "and count the cards"
        yield layout.label("stop", f"{proposal} {how}.", states=("active",))
    if view.attacks:
        yield layout.label("fight", " ".join(_fight(view, names)), states=("active",))
    elif view.HasField("plan"):
        yield layout.label("fight", _plan(view), states=("active",))


def _cards(view: pb.View) -> dict[int, tuple[int, pb.CardView]]:
    """Each with its owner, by handle."""
    return {
        c.handle: (seat.seat, c)
        for seat in view.seats[:]
        for u in seat.units[:]
        for c in u.cards[:]
    }


def _plan(view: pb.View) -> str:
    cards, plan = _cards(view), view.plan
    acting = listed(known_as(cards[handle][1]) for handle in plan.cards)
    if plan.look:
        return f"Plan: give up {acting} to look at a card."
    if plan.split_target:
        first = known_as(cards[plan.split_target][1])
        return f"Plan: split {acting}, with {plan.split_share} of its Strength aimed at {first}."
    shot = f", firing Ballista {known_as(cards[plan.ballista][1])}" if plan.ballista else ""
    return f"Plan: attack with {acting}{shot}."


def _fight(view: pb.View, names: Names) -> Iterator[str]:
    cards = _cards(view)

    def name(handle: int) -> str:
        return known_as(cards[handle][1])

    for attack in view.attacks:
        shot = f", firing Ballista {name(attack.ballista)}" if attack.ballista else ""
        target = f"{names[cards[attack.target][0]]}'s {name(attack.target)}"
        share = f", for {attack.share} of its Strength" if attack.share else ""
        attackers = listed(map(name, attack.attackers))
        yield f"{names[view.active_seat]} attacks {target} with {attackers}{shot}{share}."
        if attack.hidden_card:
            yield f"It covers {name(attack.hidden_card)}."
    if view.phase == pb.PHASE_DUEL:
        yield "It is a duel: the closer wager wins, and a tie goes to the Spade."
        duel = view.attacks[0]
        yield from (f"The defender wagers {each}." for each in duel.wagers[:1])
        if duel.HasField("sealed_wager"):
            yield f"The defender's sealed wager is {duel.sealed_wager}."
        elif duel.is_sealed:
            yield "The defender's wager is sealed."


def _records(view: pb.View, names: Names) -> Iterator[Element]:
    """What a player who counts cards needs."""

    def cards(of: Iterable[PlayingCard]) -> str:
        return " ".join(map(card_name, of))

    if len(view.order) > 2:
        yield layout.label("order", f"Order of play: {', '.join(names[s] for s in view.order)}")
    if view.cleared:
        yield layout.label("cleared", f"Fallen: {cards(view.cleared)}")
    if view.environment_seen:
        yield layout.label("seen", f"Seen in the environment deck: {cards(view.environment_seen)}")
