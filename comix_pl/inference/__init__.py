"""What predicting needs besides a model, whichever runtime that has. No torch."""
