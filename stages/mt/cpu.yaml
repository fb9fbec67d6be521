model: {lr: 2.0e-4, warmup: 0.05, other_rows: 2048}
data: {tokens: 720000, most_epochs: 3, batch_tokens: 800, max_length: 192, validations: 1, task_style: true}
for:
  translation: {data: {mixed: true, nearest: 17000}}
  translation to-mixed:
    model: {lr: 2.5e-4, embedding_lr: 6.0e-4, warmup: 0.08}
    data: {most_epochs: 2, batch_tokens: 660, common_words: 500}
  translation to-english:  # gently, since the decoder has its English to keep
    model: {lr: 1.5e-4}
    data: {tokens: 1100000, nearest: 26000}
