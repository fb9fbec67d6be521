"""The phonetic channel (CoMix, section 3.3)."""
