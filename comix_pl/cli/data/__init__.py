"""Commands that fetch, show and prepare data."""
