model: {lr: 2.0e-4, embedding_lr: 2.0e-3, dropout: 0.0}
data: {tokens: 20000, batch_tokens: 600}
