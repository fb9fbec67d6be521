"""What is told about trained models: evaluations, comparisons, cards, pages and plots."""
