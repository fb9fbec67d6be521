model: {lr: 5.0e-5, label_smoothing: 0.0}
data: {tokens: 10000, most_epochs: 4, batch_tokens: 400}
