"""Time comix-pl beside the `transformers` Trainer and `generate`. docs/speed.md has the method."""
