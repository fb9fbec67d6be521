matrix_name: bengali
mixed_name: benglish
sets:
  shared: [massive-bn, massive-bn-localized, tatoeba-challenge-bn]
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
