"""One module or folder for each command, under its name, with a `register(app)` that adds it.

In a folder, `command.py` has the flags, and the logic is beside it. `--help` imports every command
but none of its logic, so gRPC, the engine and Textual are imported only inside a command.
"""
