"""Ship a model: export it, and serve it."""
