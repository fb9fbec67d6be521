"""What the stages share: base classes, batching, resuming and logging."""
