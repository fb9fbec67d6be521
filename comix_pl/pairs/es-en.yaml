matrix: es
matrix_name: spanish
mixed_name: spanglish
romanizer: null
groups:
  - [CCONJ, DET, INTJ, NUM, SCONJ]
  - [ADJ, VERB, AUX, ADP, ADV]
  - [NOUN, PRON, PROPN]
mixing_rates: {NOUN: 1.0, PROPN: 1.0, ADV: 1.0, VERB: 1.0}
sets:
  tasks: {sentiment: gluecos-sentiment-es, lid: lince-lid-es, pos: gluecos-pos-es}
  parallel: [ud-pud-es, ntrex-es]
  languages: sentimix-es-languages
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
  matrix: {qa: [xquad-es], sentiment: [xlm-t-spanish]}
