"""The built-in stages. The `comix_pl.stages` entry points lead here."""
