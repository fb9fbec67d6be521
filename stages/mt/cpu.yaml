model: {lr: 1.5e-4, other_rows: 2048}
data: {tokens: 500000, batch_tokens: 800, max_length: 192, validations: 1, task_style: true}
