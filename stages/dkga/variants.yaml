soft: {model: {guide: soft}}
none: {model: {guide: none}}
mask: {model: {mode: mask}}
align: {model: {guide: align}}
learned: {model: {guide: learned}}
