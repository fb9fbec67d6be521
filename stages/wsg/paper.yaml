# 2,000 steps, otherwise as DKGA: its warm-up would have reached an eighth of the peak by then.
model: {lr: 1.25e-4, warmup: 1.0, weight_decay: 0.0, inner_dropout: 0.1, rows_in_use: false}
data: {tokens: 16896000, most_epochs: 2, batch_tokens: 8448, max_length: 512, validations: 4}
for:
  encoder:  # as DKGA
    model: {lr: 5.0e-5, warmup: 0.1}
    data: {tokens: 8400000, batch_size: 120}
