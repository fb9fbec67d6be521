# As the intermediate stage, with every task at the greatest of the lengths.
model: {lr: 5.0e-5, weight_decay: 0.0, label_smoothing: 0.0, inner_dropout: 0.1, rows_in_use: false,
        adam_beta2: 0.999, adam_epsilon: 1.0e-8}
data:
  tokens: 10000000000
  most_epochs: 4
  batch_size: 80
  batch_sizes: {qa: 40}
  max_length: 512
  validations: 40
for:
  sentiment: {data: {masking: standard, max_length: 256}}
