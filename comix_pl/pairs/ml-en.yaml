matrix: ml
matrix_name: malayalam
mixed_name: manglish
romanizer: ml
groups:
  - [CCONJ, DET, INTJ, NUM, SCONJ]
  - [ADJ, VERB, AUX, ADP, ADV]
  - [NOUN, PRON, PROPN]
mixing_rates: {NOUN: 1.0, PROPN: 1.0, ADV: 1.0, VERB: 1.0}
sets:
  tasks: {sentiment: dravidian-ml-3}
  parallel: [ntrex-ml]
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
