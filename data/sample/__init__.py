"""Model-written sample data; see data/README.md."""
