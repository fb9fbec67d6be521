model: {weight_decay: 0.0, inner_dropout: 0.1, rows_in_use: false}
for:
  generation:  # CoMix: 5,000 steps of 2,048 tokens on each of three GPUs, 2,000 of them warming up
    model: {lr: 5.0e-4, warmup: 0.4, validation_beams: 4, copy_literals: false}
    data: {tokens: 30720000, batch_tokens: 6144, max_length: 512, validations: 20}
    after:
      # The paper says only that the old weights get a smaller rate; a tenth is our choice.
      finetune,phonetic: &second_pass {model: {lr: 5.0e-5, phonetic_lr: 5.0e-4}}
      selftrain,phonetic: *second_pass
  encoder:  # Prasad et al. add up ten batches of 8 (QA: 4) for an update
    model: {lr: 5.0e-5, label_smoothing: 0.0, predictor: transformer, adam_beta2: 0.999, adam_epsilon: 1.0e-8}
    data: {tokens: 1000000000, most_epochs: 4, batch_size: 80, max_length: 256, validations: 40}
  ner: {data: {most_epochs: 10, batch_size: 20, validations: 10}}  # CoMix gives no settings
  nli: {model: {stop_accuracy: 75}, data: {validations: 0}}
  qa:
    model: {stop_loss: 0.1}
    data: {most_epochs: 8, batch_size: 40, max_length: 512, validations: 0}
