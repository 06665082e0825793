"""What runs in a command's own process: its event loop, a temporary server, and bots."""
