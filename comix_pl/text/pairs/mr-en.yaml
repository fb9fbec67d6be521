matrix_name: marathi
mixed_name: minglish
stock_tagger: true
sets:
  shared: [tatoeba-challenge-mr]
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
