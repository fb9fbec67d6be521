matrix_name: bengali
mixed_name: benglish
sets:
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
