"""Matches with no server: playing them out, simulating many, and summing up. It is all private."""
