matrix_name: tamil
mixed_name: tanglish
stock_tagger: true
sets:
  tasks: {sentiment: dravidian-ta-3}
  parallel: [ntrex-ta]
  lexicon: dakshina-ta
  shared: [massive-ta, massive-ta-localized]
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
