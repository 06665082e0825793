"""One module for each command or group, with a `register(app)` that adds it.

All are imported for `--help`, so each imports gRPC, the engine or Textual only inside a command.
"""
