"""Chat exports and bot logs, as customers' messages with what was said before each."""
