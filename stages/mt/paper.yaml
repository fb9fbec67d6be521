# Neither paper has this stage. It gets the budget and the schedule of CoMix's DKGA.
model: {lr: 1.0e-3, warmup: 0.444, weight_decay: 0.0, inner_dropout: 0.1, rows_in_use: false}
data: {tokens: 304128000, most_epochs: 2, batch_tokens: 8448, max_length: 512, validations: 18, task_style: true}
for:
  translation: {data: {mixed: true}}
