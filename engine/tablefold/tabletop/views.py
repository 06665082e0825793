"""What one viewer sees of the table."""

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import sees
from tablefold.tabletop.contents import Contents
from tablefold.tabletop.state import State, place_of


def view_of(contents: Contents, state: State, viewer: int) -> pb.View:
    view = pb.View(players=state.players)
    for place, zone, owner in contents.places(state):
        names = state.pieces[place]
        shown = names if zone.shows(owner, viewer) else None
        view.zones.add(name=zone.name, seat=owner, count=len(names), pieces=shown)
    for value in contents.values.values():
        for owner in value.owners(state.players):
            view.values.append(value.stated(owner, value.read(state, owner)))
    for name, dice in contents.dice.items():
        for owner in dice.owners(state.players):
            if faces := state.dice.get(place := place_of(name, owner)):
                is_seen = place not in state.covered_dice or sees(viewer, owner)
                view.dice.add(dice=name, seat=owner, faces=faces if is_seen else [0] * len(faces))
    for square, piece in sorted(state.squares.items()):
        view.squares.add(square=square, piece=piece)
    for question in state.questions:
        sealed = question.sealed
        view.questions.add(
            seat=question.seat,
            actions=question.actions,
            is_offer=question.is_offer,
            prompt=question.prompt,
            sealed=sealed is not None,
            answer=sealed.words if sealed is not None and sees(viewer, question.seat) else None,
        )
    view.withdrawn.extend(pb.Withdrawn(seat=seat) for seat in state.out)
    view.withdrawn.extend(pb.Withdrawn(seat=seat, resigned=True) for seat in state.resigned)
    return view
