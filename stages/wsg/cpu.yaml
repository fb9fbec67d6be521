# An English-only backbone ranks candidates poorly, so both guards against collapse are on.
model: {lr: 3.0e-5, use_once: true}
data: {tokens: 20000, batch_tokens: 800, max_length: 192, tau: 0.5, content_only: true, validations: 1}
for:
  generation: {model: {other_rows: 2048}}
  encoder: {data: {tokens: 50000, batch_tokens: 1200}}
  translation:  # as in dkga
    model: {mode: added, guide: align}
    data: {nearest: 17000, task_style: true}
