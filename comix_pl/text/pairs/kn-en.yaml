matrix_name: kannada
mixed_name: kanglish
sets:
  tasks: {sentiment: dravidian-kn}
  shared: [massive-kn, massive-kn-localized]
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
