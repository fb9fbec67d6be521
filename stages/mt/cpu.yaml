model: {lr: 2.0e-4, warmup: 0.05, other_rows: 2048}
data: {tokens: 720000, most_epochs: 3, batch_tokens: 800, max_length: 192, validations: 1, task_style: true}
for:
  translation: {data: {mixed: true, nearest: 17000}}
