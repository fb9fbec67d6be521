"""The tasks that choose among labels."""
