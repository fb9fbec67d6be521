model: {lr: 1.0e-4, label_smoothing: 0.0}
data: {tokens: 30000, most_epochs: 4, batch_tokens: 400}
for:
  sentiment: {data: {masking: standard}}
