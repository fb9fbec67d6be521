"""Data: the catalogue, downloads, file readers and prepared caches. No torch at import."""
