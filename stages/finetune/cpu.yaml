for:
  generation:
    model: {lr: 1.5e-4, warmup: 0.05, no_repeat_ngram_size: 4, other_rows: 2048}
    data: {tokens: 900000, batch_tokens: 800, max_length: 192, validations: 2}
    after:
      finetune,phonetic: &second_pass
        model: {lr: 4.0e-5, phonetic_lr: 1.5e-4, warmup: 0.1}
        data: {tokens: 160000, validations: 1}
      selftrain,phonetic: *second_pass
  translation: {data: {most_epochs: 5}}
  translation to-english:
    after: {mt: {model: {lr: 1.0e-4, dropout: 0.2, average_weights: true}}}
  translation to-mixed:  # the decoder has a language to learn; into English, these scored lower
    model: {lr: 2.5e-4, embedding_lr: 6.0e-4, warmup: 0.08}
    data: {tokens: 1500000, batch_tokens: 660}
    after:  # gently, once the model has learned the language
      mt: {model: {lr: 1.5e-4}}
      finetune,phonetic: *second_pass
      selftrain,phonetic: *second_pass
  summarization:
    data: {tokens: 280000, batch_tokens: 1100, max_length: auto, validations: 1}
    after: {"finetune,phonetic": {data: {tokens: 100000}}}
  encoder:
    model: {lr: auto, head_lr: 3.0e-3, embedding_lr: 1.0e-3, phonetic_lr: 2.0e-4, label_smoothing: 0.0, patience: 3,
            refit_tokens: 150000}
    data: {tokens: 1500000, most_epochs: auto, batch_tokens: auto, max_length: 256, validations: 5}
  sentiment:  # quick embeddings would learn the noisy labels by heart, which is the linear model's job
    model: {embedding_lr: null, average_weights: true}
    data: {tokens: 2400000}
    after:  # gently, so that the encoder keeps what it knows of mixed text
      distill: &distilled
        model: {probe: true, lr: 6.0e-5, head_lr: 1.0e-3, average_weights: false}
        data: {tokens: 1100000, most_epochs: 4, validations: 2}
      distill,finetune: *distilled
      distill,finetune,selftrain: *distilled
  nli: {data: {tokens: 450000, max_length: auto, validations: 3}}
  qa:
    model: {head_lr: null, embedding_lr: null}
    data: {tokens: 650000, most_epochs: 2, batch_tokens: 1000, validations: 2}
