"""What happens beside training: counting, stopping, and keeping weights."""
