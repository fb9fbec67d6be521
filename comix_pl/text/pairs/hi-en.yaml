matrix_name: hindi
mixed_name: hinglish
stock_tagger: true
grammar: hindi
tags: {hin: hi, eng: en}
negation:
  words: ["na+hi+n?", "nhi+n?", "nahe+n?", nahn, nehi, mat, "bi+na+", bagair]
  implied: ["na+", nai, nae, ni, mana, "asa?fa+l"]
  idle:
    - (?<!\bna\b.*)(?:hai|hain|ho|he|h|tha|thi) na+  # "isn't it", unless it is "neither ... nor"
    - na+(?= ?(?:[,.?!]|$))
    - (?<=^|, )nahin? toh?  # "otherwise"
    - ya (?:nahin?|nhi)(?= ?(?:[,.?!]|$))  # "whether ... or not"
    - ^nahin?(?= (?:main?|maine|mujhe|hum|yeh?|woh?)\b)  # the answer "no"
  either:
    - (?<=\b(?:mat|nahin?|nhi)\b[^.?!]*)yaa?
    - (?<!(?:ein|iye|karen|karo),? )yaa?  # after an order, a later negation does not reach back
  insert: [nahi, mat]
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
  shared: [massive-hi, massive-hi-localized, tatoeba-challenge-hi, dstc2-mixed]
  english: {nli: [xnli-en], qa: [xquad-en, mlqa-en], sentiment: [tweeteval-sentiment]}
  matrix: {nli: [xnli-hi], qa: [xquad-hi, mlqa-hi], sentiment: [xlm-t-hindi]}
  tagged: [gluecos-lid-hi, gluecos-ud-languages, hinglid]
  embedded_text: [tweeteval-sentiment]
  mixed_text: [masac-erc]
  respellings: [hinglishnorm-pairs]
