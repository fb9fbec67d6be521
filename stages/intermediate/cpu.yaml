model: {lr: 8.0e-5, label_smoothing: 0.0}
data: {tokens: 250000, most_epochs: 3, batch_tokens: 1200}
for:
  qa: {data: {tokens: 1200000, batch_tokens: 1600, max_length: 256, validations: 1}}
