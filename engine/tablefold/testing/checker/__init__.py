"""The checker: it plays a game from seeds, and holds each match to the laws that all games keep."""
