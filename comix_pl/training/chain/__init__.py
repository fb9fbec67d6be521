"""Plan a chain of stages, and tell which of its steps are stale. No torch."""
