"""Deciding commands and folding events: the lobby, moves, the host's orders, clocks and races."""
