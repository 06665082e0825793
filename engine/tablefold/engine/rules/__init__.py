"""What a game is written against: the `Game` interface, chance, audiences, prompts and errors."""
