"""Players across their matches: who they are, the queue, rematches and ratings."""
