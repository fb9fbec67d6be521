"""Model-written service messages in English and Hinglish: the bundled set `everyday-hi`."""
