# 5,000 steps of 2,048 tokens on each of three GPUs, 2,000 of them warming up.
model:
  lr: 5.0e-4
  warmup: 0.4
  weight_decay: 0.0
  inner_dropout: 0.1
  rows_in_use: false
  validation_beams: 4
data: {tokens: 30720000, batch_tokens: 6144, max_length: 512, validations: 20}
after:
  phonetic:
    # The paper says only that the old weights get a smaller rate; a tenth is our choice.
    model: {lr: 5.0e-5, phonetic_lr: 5.0e-4}
