"""Players across their matches: who they are, the queue, and rebuilding ratings."""
