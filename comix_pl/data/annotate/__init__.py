"""Add to a corpus: POS tags, Latin letters, translations."""
