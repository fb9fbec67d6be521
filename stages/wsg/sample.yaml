model: {lr: 5.0e-5, use_once: true}
data: {tokens: 3000, batch_tokens: 600, validations: 1, tau: 0.5, content_only: true}
for:
  encoder: {model: {lr: 2.0e-5}}
