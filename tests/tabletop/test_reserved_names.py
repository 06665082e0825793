"""A release may take no name that somebody's game could be using for a part or a method."""

import inspect

from tablefold.tabletop import Tabletop

# Never add to these. Start a new member's name with `tablefold_` or `_tablefold_`.
RELEASED = """
_ask _contents _cures _flow _in _table _where actions after appraise appraise_seat ask at
audited_versions beaten_by cancel chance check_invariants config_type configure contested credit
decide default_action describe describe_action describe_prompt eliminate end evolve expire facts
figures hidden_parts id initial_state is_eliminated is_possible layout left_of legal_actions
legal_key limit_endings max_players min_players offer options order_of_play outcome parse_option
picks prompts resample_hidden resign reveals rules rules_version say sealed seats setup start
summary title turn_number view view_type waiting_for
"""


def test_each_new_member_of_game_or_tabletop_has_the_reserved_prefix():
    ours = [each for each in Tabletop.__mro__ if each.__module__.startswith("tablefold.")]
    names = {name for each in ours for name in (*vars(each), *inspect.get_annotations(each))}
    exempt = "__", "_abc_", "tablefold_", "_tablefold_"
    assert {name for name in names if not name.startswith(exempt)} == set(RELEASED.split())
