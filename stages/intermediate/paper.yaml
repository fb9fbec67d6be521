# Four epochs. An update adds up ten batches of 8 (QA: 4).
model: {lr: 5.0e-5, weight_decay: 0.0, label_smoothing: 0.0, inner_dropout: 0.1, rows_in_use: false,
        adam_beta2: 0.999, adam_epsilon: 1.0e-8}
data: {tokens: 10000000000, most_epochs: 4, batch_size: 80, max_length: 128, validations: 40}
for:
  sentiment: {data: {max_length: 256}}
  qa: {data: {batch_size: 40, max_length: 512}}
