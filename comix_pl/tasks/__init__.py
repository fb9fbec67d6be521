"""Objectives and tasks: encoding, loss and decoding, for training and inference."""
