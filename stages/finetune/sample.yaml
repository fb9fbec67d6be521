model: {lr: 2.0e-4, no_repeat_ngram_size: 4}
data: {tokens: 130000, batch_tokens: 500, validations: 3}
after:
  phonetic:
    model: {lr: 5.0e-5, phonetic_lr: 2.0e-4}
    data: {tokens: 35000, validations: 2}
