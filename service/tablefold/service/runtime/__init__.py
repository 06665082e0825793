"""Matches in memory: deciding their work, storing it, and only then telling anyone.

A request becomes a `Job` in its `LiveMatch`'s inbox. The match's `Lane` takes a `Turn` of every
match that has work, and sends all their appends to Redis at once. Each turn is then either released
to its callers and subscribers, or undone and decided again after what another server stored.
"""
