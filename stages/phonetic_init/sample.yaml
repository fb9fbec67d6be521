model: {gate: true}
for:
  encoder:
    model: {lr: 2.0e-5, phonetic_lr: 2.0e-4, label_smoothing: 0.0}
    data: {tokens: 8000, mask_rate: 0.15}
