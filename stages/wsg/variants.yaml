paper:
  model: {guide: hard, mode: two_step, use_once: false}
  data: {content_only: false, tau: 1.0}
soft: {model: {guide: soft}}
none: {model: {guide: none}}
embeddings: {model: {mode: embeddings}}
added: {model: {mode: added}}
mask: {model: {mode: mask}}
learned: {model: {guide: learned}}
align: {model: {guide: align, use_once: true}, data: {align: true, like: task, tau: 1.0}}
