"""All about a job's data: the catalogue, downloads, splits, tagging and caches. No torch."""
