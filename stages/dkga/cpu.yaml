model: {lr: 1.5e-4, other_rows: 2048}
data: {tokens: 220000, batch_tokens: 800, max_length: 192}
for:
  encoder: {model: {lr: 1.0e-4, label_smoothing: 0.0}, data: {tokens: 200000, batch_tokens: 1200}}
