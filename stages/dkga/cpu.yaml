model: {lr: 1.5e-4}
data: {tokens: 220000, batch_tokens: 800, max_length: 192}
