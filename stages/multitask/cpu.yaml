model: {lr: 8.0e-5, label_smoothing: 0.0}
data: {tokens: 1200000, most_epochs: 3, batch_tokens: 1600, max_lengths: {qa: 256}, temperature: 2}
for:
  sentiment: {data: {tokens: 600000, masking: standard}}
