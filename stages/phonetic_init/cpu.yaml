# Ungated, the new channel costs validation BLEU that a short second pass must first win back.
model: {gate: true}
data: {max_length: 192}
