"""The built-in stages, a folder each. The `comix_pl.stages` entry points lead here.

In each folder, `__init__.py` declares the options and the `STAGE`, and imports no torch.
`datamodule.py` makes the batches, and `module.py` has the loss. YAML files hold any settings for
profiles and variants.
"""
