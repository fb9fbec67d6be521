for:
  generation:
    model: {lr: 2.0e-4, no_repeat_ngram_size: 4, other_rows: 1024}
    data: {tokens: 150000, batch_tokens: 400, validations: 1}
    after:
      finetune,phonetic: &second_pass
        model: {lr: 5.0e-5, phonetic_lr: 2.0e-4}
        data: {tokens: 20000}
      selftrain,phonetic: *second_pass
  summarization: {data: {most_epochs: 8, validations: 2}}
  encoder:
    model: {lr: 1.0e-4, phonetic_lr: 2.0e-4, label_smoothing: 0.0}
    data: {tokens: 40000, most_epochs: 8, batch_tokens: 300, validations: 4}
