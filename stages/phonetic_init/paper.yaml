model: {pieces: 16000, gate: false}
data: {max_length: 512}
for:
  encoder:  # 3,000 steps of 20 sentences on each of six GPUs, on 100,000 sentences of Samanantar
    model: {lr: 5.0e-5, label_smoothing: 0.0, inner_dropout: 0.1, rows_in_use: false}
    data: {text: parallel, tokens: 12600000, most_epochs: 4, batch_size: 120, mask_rate: 0.15, validations: 6}
