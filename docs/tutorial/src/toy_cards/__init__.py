"""A toy card game for Tablefold."""
