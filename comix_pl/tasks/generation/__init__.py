"""The tasks that write text."""
