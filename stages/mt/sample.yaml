model: {lr: 2.0e-4}
data: {tokens: 20000, batch_tokens: 600, task_style: true}
