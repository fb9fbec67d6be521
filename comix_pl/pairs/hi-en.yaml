matrix: hi
matrix_name: hindi
mixed_name: hinglish
romanizer: hi
# A word and its translation mostly share one of these groups. Other tags are never guided.
groups:
  - [CCONJ, DET, INTJ, NUM, SCONJ]
  - [ADJ, VERB, AUX, ADP, ADV]
  - [NOUN, PRON, PROPN]
# p(POS): how readily a matrix word switches to English. Unlisted tags never do.
mixing_rates: {NOUN: 1.0, PROPN: 1.0, ADV: 1.0, VERB: 1.0}
sets:
  tasks:
    translation: lince-mt
    summarization: dialogsum-hinglish
    sentiment: sentimix-hi
    classification: trac1-hi
    lid: gluecos-lid-hi
    pos: gluecos-pos-hi-ud
    ner: ner-hinglish
    nli: gluecos-nli
    qa: gluecos-qa
  to_english: lince-and-top
  parallel: [tatoeba, cocoa-mt]  # conversational, as the tasks are
  lexicon: dakshina-hi
  languages: sentimix-hi-languages
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
  matrix: {nli: [xnli-hi], qa: [xquad-hi, mlqa-hi], sentiment: [xlm-t-hindi]}
