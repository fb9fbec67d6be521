"""A file for each task: how it reads a text, asks its model, and scores the answer."""
