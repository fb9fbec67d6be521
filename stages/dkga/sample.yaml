model: {lr: 2.0e-4}
data: {tokens: 12000, batch_tokens: 600, validations: 1}
for:
  encoder: {model: {lr: 5.0e-5, label_smoothing: 0.0}, data: {tokens: 20000}}
