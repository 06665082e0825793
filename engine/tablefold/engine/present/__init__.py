"""What each viewer is shown: redacted events and their text, views and legal actions."""
