# 36,000 steps of 2,816 tokens on each of three GPUs, 16,000 of them warming up: about two epochs.
model: {lr: 1.0e-3, warmup: 0.444, weight_decay: 0.0, inner_dropout: 0.1, rows_in_use: false}
data: {tokens: 304128000, most_epochs: 2, batch_tokens: 8448, max_length: 512, validations: 18}
for:
  encoder:  # 1,000 steps of 20 sentences on each of six GPUs
    model: {lr: 5.0e-5, warmup: 0.1, label_smoothing: 0.0}
    data: {tokens: 8400000, batch_size: 120, validations: 4}
