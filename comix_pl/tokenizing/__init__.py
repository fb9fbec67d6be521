"""Between texts and the token ids that a model reads and writes. No torch."""
