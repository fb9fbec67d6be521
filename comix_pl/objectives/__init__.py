"""What pretraining computes, and the batches that it shares with the tasks."""
