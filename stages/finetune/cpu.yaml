for:
  generation:
    model: {lr: 1.5e-4, warmup: 0.05, no_repeat_ngram_size: 4, other_rows: 2048}
    data: {tokens: 900000, batch_tokens: 800, max_length: 192, validations: 2}
    after:
      finetune,phonetic: &second_pass
        model: {lr: 4.0e-5, phonetic_lr: 1.5e-4, warmup: 0.1}
        data: {tokens: 160000, validations: 1}
      selftrain,phonetic: *second_pass
  summarization:
    data: {tokens: 280000, batch_tokens: 1100, max_length: 384, validations: 1}
    after: {"finetune,phonetic": {data: {tokens: 100000}}}
  encoder:
    model: {lr: 8.0e-5, phonetic_lr: 2.0e-4, label_smoothing: 0.0}
    data: {tokens: 650000, most_epochs: 4, batch_tokens: 800, validations: 4}
  sentiment: {data: {batch_tokens: 1000, validations: 3}}
  sentiment hi-en:  # for XLM-R
    model: {lr: 4.0e-5, embedding_lr: 1.5e-3}
    data: {tokens: 1200000, validations: 2}
  nli: {model: {lr: 5.0e-5}, data: {most_epochs: 2, max_length: 128, batch_tokens: 1600, validations: 2}}
  qa: {model: {lr: 5.0e-5}, data: {most_epochs: 2, max_length: 256, batch_tokens: 1000, validations: 2}}
