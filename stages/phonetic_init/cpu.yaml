# Ungated, the new channel costs validation BLEU that a short second pass must first win back.
model: {gate: true}
data: {max_length: 192}
for:
  # A pass this short hardly moves the gate, so one that starts shut would stay shut.
  generation: {model: {gate_bias: -2}}
  summarization: {data: {max_length: auto}}
  encoder:
    model: {lr: 5.0e-5, phonetic_lr: 3.0e-4, label_smoothing: 0.0}
    data: {tokens: 150000, most_epochs: 2, batch_tokens: 1200, mask_rate: 0.15, validations: 1}
