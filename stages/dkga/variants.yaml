soft: {model: {guide: soft}}
none: {model: {guide: none}}
mask: {model: {mode: mask}}
