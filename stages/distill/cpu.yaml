model: {lr: 2.0e-4, embedding_lr: 2.0e-3, warmup: 0.06, weight_decay: 0.0, dropout: 0.0, adam_beta2: 0.999}
data: {tokens: 800000, most_epochs: 3, batch_tokens: 1000, max_length: 96, validations: 1}
