"""Words: splitting, romanizing, phonetic codes and POS tags. No torch at import."""
