"""Training and prediction from Python. The command line is a thin layer over this."""
