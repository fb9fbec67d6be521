"""The data that a job names, read and split when first needed."""
