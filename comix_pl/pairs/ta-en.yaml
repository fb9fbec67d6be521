matrix: ta
matrix_name: tamil
mixed_name: tanglish
romanizer: ta
groups:
  - [CCONJ, DET, INTJ, NUM, SCONJ]
  - [ADJ, VERB, AUX, ADP, ADV]
  - [NOUN, PRON, PROPN]
mixing_rates: {NOUN: 1.0, PROPN: 1.0, ADV: 1.0, VERB: 1.0}
sets:
  tasks: {sentiment: dravidian-ta-3}
  parallel: [ntrex-ta]
  lexicon: dakshina-ta
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
