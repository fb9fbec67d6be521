"""Commands that rewrite text, line for line."""
