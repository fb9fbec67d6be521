"""Backbone adapters, guided attention and the phonetic channel.

Importing this package teaches the `transformers` Auto classes to open phonetic models.
"""

from comix_pl.models.bart import BART, MBART

FAMILIES = {"bart": BART, "mbart": MBART}

for _family in FAMILIES.values():
    _family.register()
