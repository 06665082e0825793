"""Redis: the logs, their indexes and feeds, and the private server."""
