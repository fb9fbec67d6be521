matrix: hi
matrix_name: hindi
mixed_name: hinglish
# A word and its translation mostly share one of these groups. Other tags are never guided.
groups:
  - [CCONJ, DET, INTJ, NUM, SCONJ]
  - [ADJ, VERB, AUX, ADP, ADV]
  - [NOUN, PRON, PROPN]
# p(POS): how readily a matrix word switches to English. Unlisted tags never do.
mixing_rates: {NOUN: 1.0, PROPN: 1.0, ADV: 1.0, VERB: 1.0}
