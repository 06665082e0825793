"""Getting updates to subscribers: each stream's queue, crowds and history."""
