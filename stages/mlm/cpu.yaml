model: {lr: 1.5e-4, label_smoothing: 0.0, other_rows: 2048}
data: {tokens: 400000, most_epochs: 4, batch_tokens: 1600, validations: 1}
