"""Positions in a line each, and moves by the cards' names."""

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine.kit import card_name, parse_cards
from tablefold.games.soldier_spy import SoldierSpy
from tablefold.games.soldier_spy.cards import CLUBS
from tablefold.games.soldier_spy.environment import effect_of
from tablefold.games.soldier_spy.state import POSITIONS, Piece, Round
from tablefold.testing.scene import Facts, Scene

FRONT, LEFT, RIGHT, REAR = POSITIONS
# Stands in each unit that a test doesn't care about. No deck has so many, so it is nobody's name.
FILLER = "K♦"
NO_WILD_CARDS = pb.Effects(ten=pb.EFFECT_FATIGUE, joker=pb.EFFECT_ECLIPSE)


class War(Scene):
    """Seat 1's first round. An army is its units from the Front, as in "9♠ 3♥ | A♦ 2♦ | - | J♣".

    "-" is a destroyed unit. One that is empty or left out holds a filler.
    """

    def __init__(self, *armies, under="", **options):
        options.setdefault("environment", pb.ENVIRONMENT_OFF)
        options.setdefault("effects", NO_WILD_CARDS)
        super().__init__(SoldierSpy(), len(armies), **options)
        with self.given() as state:
            state.pieces, state.arranging = {}, []
            state.first, state.order, state.turn, state.round = 1, list(state.seats), 1, Round(1)
            for seat, army in enumerate(armies, start=1):
                for position, unit in zip(POSITIONS, [*army.split("|"), "", "", ""], strict=False):
                    if unit.strip() == "-":
                        state.destroyed.append((seat, position))
                        continue
                    for card in parse_cards(unit.strip() or FILLER):
                        piece = Piece(len(state.pieces) + 1, card, seat, position)
                        piece.face_up = piece.shown = piece.suit_shown = piece.suit == CLUBS
                        state.pieces[piece.handle] = piece
            if under:
                [state.environment] = parse_cards(under)
                state.effect = effect_of(state.environment, state.config)
        self._names = {piece.handle: card_name(piece.card) for piece in self.state.pieces.values()}

    def __getitem__(self, name):
        """The handle of a card."""
        [handle] = [handle for handle, each in self._names.items() if each == name]
        return handle

    def piece(self, name):
        return self.state.pieces[self[name]]

    def card(self, name, viewer):
        """A card as this viewer sees it."""
        units = (unit for seat in self.view(viewer).seats for unit in seat.units)
        return next(card for unit in units for card in unit.cards if card.handle == self[name])

    @property
    def dead(self):
        return {self._names[p.handle] for p in self.state.pieces.values() if p.dead}

    def do(self, action):
        """The move of the one seat that is asked."""
        [(seat, _)] = self.asked
        return self.act(seat, action)

    def refused(self, action):
        [(seat, _)] = self.asked
        return self.refusal(seat, action)

    def plan(self, cards, shooting=None):
        lead, *joined = cards.split()
        self.do(pb.PlanAttack(lead=self[lead], ballista=self[shooting] if shooting else 0))
        for card in joined:
            self.do(pb.JoinAttack(card=self[card]))

    def declare(self, cards, target, shooting=None):
        self.plan(cards, shooting)
        return self.do(pb.DeclareAttack(target=self[target]))

    def attack(self, cards, target, shooting=None):
        """Declared, and not answered."""
        self.declare(cards, target, shooting)
        return self.do(pb.Pass())

    def split(self, club, first, share, second):
        self.plan(club)
        self.do(pb.SplitAttack(target=self[first], share=share))
        return self.do(pb.DeclareAttack(target=self[second]))

    def wager(self, defender, attacker):
        self.do(pb.Wager(difference=defender))
        return self.do(pb.Wager(difference=attacker))

    def look(self, spade, target):
        self.do(pb.PlanLook(spade=self[spade]))
        return self.do(pb.Look(target=self[target]))

    def end_rounds(self, count=1):
        return Facts(fact for _ in range(count) for fact in self.do(pb.EndRound()))

    def targets(self, cards, shooting=None):
        """What a plan could be aimed at, fillers aside."""
        self.plan(cards, shooting)
        listed = self.legal(self.state.round.seat, pb.DeclareAttack)
        self.do(pb.DropPlan())
        return {self._names[each.target] for each in listed} - {FILLER}

    @property
    def leads(self):
        listed = self.legal(self.state.round.seat, pb.PlanAttack)
        return {self._names[each.lead] for each in listed} - {FILLER}
