"""A scene as a frontend that knows nothing of the game has it."""

from tablefold.engine.present.layouts import root_of, whole_of
from tablefold.engine.present.position import legal_page
from tablefold.testing.checker.laws.drawable import check_drawable


class Drawn(dict):
    """One viewer's elements by id. Making it holds the position to the checker's laws."""

    def __init__(self, scene, viewer):
        self._scene, self._viewer, match = scene, viewer, scene._match
        check_drawable(match, viewer)
        whole = whole_of(root_of(match, viewer, scene.view(viewer)))
        super().__init__({element.id: element for element in whole.elements})
        assert all(part.role for part in self.inside("table"))

    def inside(self, id):
        return [self[child] for child in self[id].children]

    @property
    def buttons(self):
        """Those that are offered before anything is picked."""
        return {each.picks[0].choice for each in self._legal()} - {""}

    def pick(self, *selected):
        """Make the move that these ids of elements and texts of buttons select. Gives its facts."""
        keys = [self[each].pick_as or each if each in self else each for each in selected]
        [found] = [a for a in self._legal() if [p.element or p.choice for p in a.picks] == keys]
        return self._scene.act(self._viewer, self._scene._match.codec.action(found.action))

    def _legal(self):
        return legal_page(self._scene._match, self._viewer, 0, 10_000, picks=True).actions
