matrix_name: telugu
mixed_name: tenglish
stock_tagger: true
sets:
  shared: [massive-te, massive-te-localized]
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
