small:  # it has more to learn than a whole copy of the teacher, and learns it three times as fast
  model: {student_layers: 4, lr: 3.0e-4}
  data: {english_share: 1.0, tokens: 1200000, most_epochs: 4}
