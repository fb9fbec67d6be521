matrix_name: malayalam
mixed_name: manglish
sets:
  tasks: {sentiment: dravidian-ml-3}
  parallel: [ntrex-ml]
  shared: [massive-ml, massive-ml-localized]
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
