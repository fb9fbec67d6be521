model: {lr: 2.0e-4}
data: {tokens: 40000, batch_tokens: 600}
