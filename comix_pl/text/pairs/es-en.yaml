matrix_name: spanish
mixed_name: spanglish
romanizer: null
stock_tagger: true
tags: {lang1: en, lang2: es}
sets:
  tasks: {sentiment: gluecos-sentiment-es, lid: lince-lid-es, pos: gluecos-pos-es}
  parallel: [ud-pud-es, ntrex-es]
  languages: sentimix-es-languages
  shared: [massive-es, massive-es-localized, tatoeba-challenge-es]
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
  matrix: {qa: [xquad-es], sentiment: [xlm-t-spanish]}
  tagged: [lince-lid-es]
