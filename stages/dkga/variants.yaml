paper: {model: {guide: hard, mode: two_step}}
soft: {model: {guide: soft}}
none: {model: {guide: none}}
embeddings: {model: {mode: embeddings}}
added: {model: {mode: added}}
mask: {model: {mode: mask}}
align: {model: {guide: align}}
learned: {model: {guide: learned}}
