"""Backbones of no known family, which run only as their whole `transformers` forward pass."""
