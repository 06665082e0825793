"""The laws that the checker tests, and the made-up worlds and actions that it tests them with."""
