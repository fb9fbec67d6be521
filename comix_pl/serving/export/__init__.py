"""Write the small, quick form of a fine-tuned model, and check that it is as good."""
