matrix_name: hindi
mixed_name: hinglish
stock_tagger: true
grammar: hindi
tags: {hin: hi, eng: en}
negation:
  words: ["na+hi+n?", "nhi+n?", "nahe+n?", nahn, nehi, mat, mt, "bi+na+", bagair]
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
names:  # model-written: given names that are Hindi words too, where what follows suggests a person
  - |-
    (?x: (?:
      aa?kash | aa?nand | aa?rti | aa?sha | aman | amar | amrit | anjali | bhavna | chandan | chandni
      | bina | darshan | daya | d(?:ee|i)pak | dev | disha | divya | gagan | gaurav | g(?:ee|i)ta | harsh
      | jaya? | j(?:ee|i)van | jyoti | kalpana | kamal | karan | kavita | khushi | kiran | komal
      | lata | maa?nav | madhu | mamta | maya | megha | muskaa?n | nav(?:ee|i)n | nidhi | nisha
      | pankaj | pa[vw]an | payal | p(?:oo|u)ja | prakash | pragati | pratibha | pr(?:ee|i)ti | prem
      | prerna | priya | raj | ravi | rekha | ritu | roshni | saa?gar | sandhya | santosh | sapna
      | s(?:ee|i)ma | shakti | shanti | shobha | sneha | s(?:oo|u)raj | suman | tara | tarun | uday
      | usha | varsha | vidya | vijay | vikas | vinay | vinod | vishal | vivek | yash
    ) (?= (?:\s aur \s \w+)? \s (?:ko | ne | ji | bhai | didi) \b) )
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
