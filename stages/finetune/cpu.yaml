model: {lr: 1.5e-4, warmup: 0.05, no_repeat_ngram_size: 4}
data: {tokens: 900000, batch_tokens: 800, max_length: 192, validations: 2}
after:
  phonetic:
    model: {lr: 4.0e-5, phonetic_lr: 1.5e-4, warmup: 0.1}
    data: {tokens: 160000, validations: 1}
