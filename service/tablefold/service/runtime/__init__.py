"""Matches in memory: deciding their work, storing it, and only then telling anyone.

A request becomes a `Job` in its `LiveMatch`'s `Inbox`. The `Batcher` begins a `Transaction` for
each match that has work, and sends all their appends to Redis at once. Each is then either
committed to its callers and subscribers, or rolled back and decided again after what another server
stored.
"""
