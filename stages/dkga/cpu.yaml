model: {lr: 1.5e-4, other_rows: 2048}
data: {tokens: 220000, batch_tokens: 800, max_length: 192}
for:
  translation:  # two_step would mislead the decoder, and POS groups alone tell it too little
    model: {mode: added, guide: align}
    data: {tokens: 150000, nearest: 17000, task_style: true, validations: 1}
  encoder: {model: {lr: 1.0e-4, label_smoothing: 0.0}, data: {tokens: 200000, batch_tokens: 1200}}
