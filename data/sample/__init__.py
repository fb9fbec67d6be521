"""Model-written sample data; see docs/guides/data-sets.md."""
