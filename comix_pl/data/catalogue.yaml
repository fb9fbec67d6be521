# Public data. A part lists sources; a source is one file, or two that belong together: English and
# its translation, or texts and their labels.
# A file is known by its path under data/raw, which is also its path in a mirror folder.
# An extract is cut out of such a file.
sets:
  lince-mt:
    kind: translation
    credit: Chen, Aguilar, Srinivasan, Diab and Solorio 2022 (CALCS, LinCE)
    licence: not stated; third-party copy
    validation_share: 0.025
    parts:
      train:
        - [lince-mt/train.txt]
      validation:
        - [lince-mt/dev.txt]
  hinglish-top:
    kind: translation
    credit: Agarwal et al. 2022
    licence: Apache-2.0
    free: true
    optional: [test]
    validation_share: 0.07
    parts:
      train:
        - [hinglish-top/train.tsv]
      validation:
        - [hinglish-top/validation.tsv]
      test:
        - [hinglish-top/test.tsv]
  lince-and-top:
    kind: translation
    credit: Chen, Aguilar, Srinivasan, Diab and Solorio 2022 (CALCS, LinCE); Agarwal et al. 2022
    licence: not stated for LinCE, which is a third-party copy; Apache-2.0 for Hinglish-TOP
    validation_share: 0.025
    parts:
      train:
        - [lince-mt/train.txt]
        - [hinglish-top/train.tsv]
      validation:
        - [lince-mt/dev.txt]
  tatoeba:
    kind: parallel
    credit: Tatoeba contributors, named on each line
    licence: CC BY 2.0 FR; third-party copy
    free: true
    columns: ["1", "2"]
    parts:
      train:
        - [tatoeba/hin.txt]
  cocoa-mt:
    kind: parallel
    credit: Nadejde et al. 2022
    licence: CDLA-Sharing-1.0
    free: true
    parts:
      train:
        - - cocoa-mt/formality-control.train.telephony.en-hi.en
          - cocoa-mt/formality-control.train.telephony.en-hi.formal.hi
        - - cocoa-mt/formality-control.train.topical-chat.en-hi.en
          - cocoa-mt/formality-control.train.topical-chat.en-hi.informal.hi
        - - cocoa-mt/formality-control.test.en-hi.en
          - cocoa-mt/formality-control.test.en-hi.formal.hi
  ted2020:
    kind: parallel
    credit: Reimers and Gurevych 2020; TED's volunteer translators
    licence: TED Talks Usage Policy (non-commercial); third-party copy
    parts:
      train:
        - [ted2020/TED2020.en-hi.en, ted2020/TED2020.en-hi.hi]
  chat-en-hi:
    kind: parallel
    credit: Gain et al. 2022; the Hindi is taken to be machine-translated
    licence: not stated
    columns: ["4", "5"]
    parts:
      train:
        - [chat-en-hi/wmt20-train.csv]
  lince-mt-hindi:
    kind: parallel
    credit: Gautam et al. 2021; the Hindi is machine-translated from the English of lince-mt
    licence: not stated
    parts:
      train:
        - [lince-mt-hindi/train.en, lince-mt-hindi/train.txt]
  ntrex:
    kind: parallel
    credit: Federmann, Kocmi and Xin 2022
    licence: CC BY-SA 4.0
    free: true
    parts:
      train:
        - - ntrex/newstest2019-src.eng.txt
          - ntrex/newstest2019-ref.hin.txt
  tico-19:
    kind: parallel
    credit: Anastasopoulos et al. 2020
    licence: CC0 1.0
    free: true
    parts:
      train:
        - [tico-19/all.en-hi.tmx]
  mt-geneval:
    kind: parallel
    credit: Currey et al. 2022
    licence: CC BY-SA 3.0
    free: true
    parts:
      train:
        - - mt-geneval/geneval-sentences-feminine-dev.en_hi.en
          - mt-geneval/geneval-sentences-feminine-dev.en_hi.hi
        - - mt-geneval/geneval-sentences-masculine-test.en_hi.en
          - mt-geneval/geneval-sentences-masculine-test.en_hi.hi
  joshua-indian:
    kind: parallel
    credit: Post, Callison-Burch and Osborne 2012
    licence: CC BY-SA 3.0
    free: true
    parts:
      train:
        - - joshua-indian/dev.hi-en.en.0
          - joshua-indian/dev.hi-en.hi
        - - joshua-indian/devtest.hi-en.en.0
          - joshua-indian/devtest.hi-en.hi
        - - joshua-indian/test.hi-en.en.0
          - joshua-indian/test.hi-en.hi
  sap-docs:
    kind: parallel
    credit: Buschbeck and Exel 2020
    licence: CC BY-NC 4.0 (non-commercial)
    parts:
      train:
        - - sap-docs/software_documentation.dev.enhi.en
          - sap-docs/software_documentation.dev.enhi.hi
        - - sap-docs/software_documentation.test.enhi.en
          - sap-docs/software_documentation.test.enhi.hi
  ud-pud:
    kind: parallel
    credit: Zeman et al. 2017
    licence: CC BY-SA 3.0
    free: true
    parts:
      train:
        - - ud-pud/en_pud-ud-test.conllu
          - ud-pud/hi_pud-ud-test.conllu
  treebank-hi:
    kind: treebank
    credit: Bhat et al. 2017 (HDTB), as flattened for XTREME by Hu et al. 2020
    licence: CC BY-NC-SA 4.0 (non-commercial); third-party copy
    test_sentences: 1684  # the rest of the file is another treebank, PUD
    parts:
      train:
        - [xtreme-udpos/dev-hi.tsv]
      test:
        - [xtreme-udpos/test-hi.tsv]
  treebank-en:
    kind: treebank
    credit: Universal Dependencies, as flattened for XTREME by Hu et al. 2020; Silveira et al. 2014 (EWT)
    licence: that of each treebank (EWT is CC BY-SA 4.0); the training part is a third-party copy
    parts:
      train:
        - [xtreme-udpos/train-en.tsv]
      test:
        - [ud-ewt/en_ewt-ud-test.conllu]
  dakshina-hi:
    kind: lexicon
    credit: Roark et al. 2020
    licence: CC BY-SA 4.0; third-party copy
    free: true
    optional: [test]
    parts:
      train:
        - [dakshina/hi.translit.sampled.train.tsv]
      validation:
        - [dakshina/hi.translit.sampled.dev.tsv]
      test:
        - [dakshina/hi.translit.sampled.test.tsv]
  sentimix-hi:
    kind: sentiment
    credit: Patwa et al. 2020 (SemEval-2020 Task 9)
    licence: not stated; third-party copy
    optional: [test]
    validation_share: 0.07
    parts:
      train:
        - [sentimix-hi/Hinglish_train_14k_split_conll.txt]
      validation:
        - [sentimix-hi/Hinglish_dev_3k_split_conll.txt]
      test:
        - - sentimix-hi/Hinglish_test_unalbelled_conll_updated.txt
          - sentimix-hi/Hinglish_test_labels.txt
  sentimix-es:
    kind: sentiment
    credit: Patwa et al. 2020 (SemEval-2020 Task 9)
    licence: not stated; third-party copy
    parts:
      train:
        - [sentimix-es/final_train.conll]
      validation:
        - [sentimix-es/final_trial.conll]
  gluecos-sentiment-es:
    kind: sentiment
    credit: Vilares, Alonso and Gómez-Rodríguez 2015, as packaged for GLUECoS by Khanuja et al. 2020
    licence: not stated for the data (the GLUECoS repository is MIT); third-party copy
    parts:
      train:
        - [gluecos-sentiment-es/train.txt]
      validation:
        - [gluecos-sentiment-es/validation.txt]
  dravidian-ta:
    kind: sentiment
    credit: Chakravarthi, Muralidaran, Priyadharshini and McCrae 2020
    licence: not stated; third-party copy
    optional: [test]
    parts:
      train:
        - [dravidian-ta/tamil_train.tsv]
      validation:
        - [dravidian-ta/tamil_dev.tsv]
      test:
        - [dravidian-ta/tamil_test_answer.tsv]
  dravidian-ml:
    kind: sentiment
    credit: Chakravarthi, Jose, Suryawanshi, Sherly and McCrae 2020
    licence: not stated; third-party copy
    optional: [test]
    parts:
      train:
        - [dravidian-ml/malayalam_train.tsv]
      validation:
        - [dravidian-ml/malayalam_dev.tsv]
      test:
        - [dravidian-ml/malayalam_test_results.tsv]
  dravidian-kn:
    kind: sentiment
    credit: Hande, Priyadharshini and Chakravarthi 2020
    licence: not stated; third-party copy
    parts:
      train:
        - [dravidian-kn/kannada_sentiment_full_train.tsv]
      validation:
        - [dravidian-kn/kannada_sentiment_full_dev.tsv]
  dravidian-ta-3:
    kind: sentiment
    credit: Chakravarthi, Muralidaran, Priyadharshini and McCrae 2020
    licence: not stated; third-party copy
    optional: [test]
    labels: {unknown_state: neutral, mixed_feelings: null, not-tamil: null}
    parts:
      train:
        - [dravidian-ta/tamil_train.tsv]
      validation:
        - [dravidian-ta/tamil_dev.tsv]
      test:
        - [dravidian-ta/tamil_test_answer.tsv]
  dravidian-ml-3:
    kind: sentiment
    credit: Chakravarthi, Jose, Suryawanshi, Sherly and McCrae 2020
    licence: not stated; third-party copy
    optional: [test]
    labels: {unknown_state: neutral, mixed_feelings: null, not-malayalam: null}
    parts:
      train:
        - [dravidian-ml/malayalam_train.tsv]
      validation:
        - [dravidian-ml/malayalam_dev.tsv]
      test:
        - [dravidian-ml/malayalam_test_results.tsv]
  tweeteval-sentiment:
    kind: sentiment
    credit: Barbieri et al. 2020 (TweetEval), from Rosenthal et al. 2017 (SemEval-2017 Task 4)
    licence: the source set's and Twitter's terms
    labels: {"0": negative, "1": neutral, "2": positive}
    parts:
      train:
        - - tweeteval-sentiment/test_text.txt
          - tweeteval-sentiment/test_labels.txt
      validation:
        - - tweeteval-sentiment/val_text.txt
          - tweeteval-sentiment/val_labels.txt
  xlm-t-english:
    kind: sentiment
    credit: Barbieri, Espinosa Anke and Camacho-Collados 2022, from SemEval-2017
    licence: Apache-2.0, with the source set's and Twitter's terms
    labels: {"0": negative, "1": neutral, "2": positive}
    parts:
      train:
        - - xlm-t-english/train_text.txt
          - xlm-t-english/train_labels.txt
      validation:
        - - xlm-t-english/val_text.txt
          - xlm-t-english/val_labels.txt
      test:
        - - xlm-t-english/test_text.txt
          - xlm-t-english/test_labels.txt
  xlm-t-hindi:
    kind: sentiment
    credit: Barbieri, Espinosa Anke and Camacho-Collados 2022, from SAIL 2015
    licence: Apache-2.0, with the source set's and Twitter's terms
    labels: {"0": negative, "1": neutral, "2": positive}
    parts:
      train:
        - - xlm-t-hindi/train_text.txt
          - xlm-t-hindi/train_labels.txt
      validation:
        - - xlm-t-hindi/val_text.txt
          - xlm-t-hindi/val_labels.txt
      test:
        - - xlm-t-hindi/test_text.txt
          - xlm-t-hindi/test_labels.txt
  xlm-t-spanish:
    kind: sentiment
    credit: Barbieri, Espinosa Anke and Camacho-Collados 2022, from InterTASS 2017
    licence: Apache-2.0, with the source set's and Twitter's terms
    labels: {"0": negative, "1": neutral, "2": positive}
    parts:
      train:
        - - xlm-t-spanish/train_text.txt
          - xlm-t-spanish/train_labels.txt
      validation:
        - - xlm-t-spanish/val_text.txt
          - xlm-t-spanish/val_labels.txt
      test:
        - - xlm-t-spanish/test_text.txt
          - xlm-t-spanish/test_labels.txt
  ner-hinglish:
    kind: ner
    credit: Singh, Vijay, Akhtar and Shrivastava 2018
    licence: GPL-3.0
    free: true
    test_share: 0.2
    parts:
      train:
        - [ner-hinglish/annotatedData.csv]
  ner-precog:
    kind: ner
    credit: Singh, Sen and Kumaraguru 2018
    licence: not stated
    test_share: 0.2
    parts:
      train:
        - [ner-precog/ner.final.features]
  hinglid:
    kind: languages
    credit: Nayak and Joshi 2022 (L3Cube-HingLID)
    licence: CC BY-NC-SA 4.0 (non-commercial)
    optional: [test]
    parts:
      train:
        - [hinglid/validation.txt]
      test:
        - [hinglid/test.txt]
  masac-erc:
    kind: text
    credit: Kumar, Akhtar, Cambria and Chakraborty 2024; Bedi et al. 2021
    licence: not stated
    columns: [utterances]
    parts:
      train:
        - [masac-erc/MaSaC_train_erc.json]
        - [masac-erc/MaSaC_val_erc.json]
  kgp-tweets:  # its commas were replaced by $
    kind: text
    credit: Hiware et al. 2017
    licence: not stated
    parts:
      train:
        - [kgp-tweets/socialMixedTweets.txt]
  hinglishnorm:
    kind: text
    credit: Makhija, Kumar and Gupta 2020
    licence: CC BY-NC-SA 4.0 (non-commercial)
    columns: [inputText]
    parts:
      train:
        - [hinglishnorm/hinglishNorm_trainSet.json]
  hinglishnorm-pairs:
    kind: respellings
    credit: Makhija, Kumar and Gupta 2020
    licence: CC BY-NC-SA 4.0 (non-commercial)
    columns: [inputText, normalizedText]
    parts:
      train:
        - [hinglishnorm/hinglishNorm_trainSet.json]
  sentimix-hi-languages:
    kind: languages
    credit: Patwa et al. 2020 (SemEval-2020 Task 9)
    licence: not stated; third-party copy
    optional: [test]
    parts:
      train:
        - [sentimix-hi/Hinglish_train_14k_split_conll.txt]
      validation:
        - [sentimix-hi/Hinglish_dev_3k_split_conll.txt]
      test:
        - [sentimix-hi/Hinglish_test_unalbelled_conll_updated.txt]
  sentimix-es-languages:
    kind: languages
    credit: Patwa et al. 2020 (SemEval-2020 Task 9)
    licence: not stated; third-party copy
    parts:
      train:
        - [sentimix-es/final_train.conll]
      validation:
        - [sentimix-es/final_trial.conll]
  gluecos-sentiment-hi:
    kind: sentiment
    credit: Patra, Das and Das 2018 (SAIL), as packaged for GLUECoS by Khanuja et al. 2020
    licence: not stated for the data (the GLUECoS repository is MIT); third-party copy
    parts:
      train:
        - [gluecos-sentiment-hi/train.txt]
      validation:
        - [gluecos-sentiment-hi/validation.txt]
  trac1-hi:
    kind: classification
    credit: Kumar, Reganti, Bhatia and Maheshwari 2018 (TRAC-1)
    licence: Apache-2.0
    free: true
    columns: ["2", "3"]
    parts:
      train:
        - [trac1-hi/agr_hi_train.csv]
      validation:
        - [trac1-hi/agr_hi_dev.csv]
  gluecos-lid-hi:
    kind: languages
    credit: Roy et al. 2013 and Jamatia and Das 2016, as packaged for GLUECoS by Khanuja et al. 2020
    licence: not stated for the data (the GLUECoS repository is MIT); third-party copy
    parts:
      train:
        - [gluecos-lid-hi/train.txt]
      validation:
        - [gluecos-lid-hi/validation.txt]
  lince-lid-es:
    kind: languages
    credit: Molina et al. 2016; Aguilar, Kar and Solorio 2020 (LinCE)
    licence: not stated; third-party copy
    parts:
      train:
        - [lince-lid-es/train.conll]
      validation:
        - [lince-lid-es/dev.conll]
  gluecos-pos-hi-ud:
    kind: pos
    credit: Bhat, Bhat, Shrivastava and Sharma 2018, as packaged for GLUECoS by Khanuja et al. 2020
    licence: not stated for the data (the GLUECoS repository is MIT); third-party copy
    parts:
      train:
        - [gluecos-pos-hi-ud/train.txt]
      validation:
        - [gluecos-pos-hi-ud/validation.txt]
  gluecos-ud-languages:
    kind: languages
    credit: Bhat, Bhat, Shrivastava and Sharma 2018, as packaged for GLUECoS by Khanuja et al. 2020
    licence: not stated for the data (the GLUECoS repository is MIT); third-party copy
    columns: ["1", "2"]
    parts:
      train:
        - [gluecos-pos-hi-ud/train.txt]
      validation:
        - [gluecos-pos-hi-ud/validation.txt]
  gluecos-pos-es:
    kind: pos
    credit: AlGhamdi et al. 2016, as packaged for GLUECoS by Khanuja et al. 2020
    licence: not stated for the data (the GLUECoS repository is MIT); third-party copy
    parts:
      train:
        - [gluecos-pos-es/train.txt]
      validation:
        - [gluecos-pos-es/validation.txt]
  gluecos-nli:
    kind: nli
    credit: Khanuja, Dandapat, Sitaram and Choudhury 2020, as packaged for GLUECoS by Khanuja et al. 2020
    licence: not stated for the data (the GLUECoS repository is MIT); third-party copy
    test_share: 0.2
    parts:
      train:
        - [gluecos-nli/multinli.train.en.tsv]
  xnli-en:
    kind: nli
    credit: Conneau et al. 2018
    licence: CC BY-NC 4.0 (non-commercial); third-party copy
    parts:
      train:
        - [xnli/dev-en.tsv]
  xnli-hi:
    kind: nli
    credit: Conneau et al. 2018
    licence: CC BY-NC 4.0 (non-commercial); third-party copy
    parts:
      train:
        - [xnli/dev-hi.tsv]
  gluecos-qa:
    kind: qa
    credit: Chandu et al. 2018, as packaged for GLUECoS by Khanuja et al. 2020
    licence: not stated for the data (the GLUECoS repository is MIT); third-party copy
    parts:
      train:
        - [gluecos-qa/train-v2.0.json]
      validation:
        - [gluecos-qa/dev-v2.0.json]
  gluecos-qa-pooled:
    kind: qa
    credit: Chandu et al. 2018, as packaged for GLUECoS by Khanuja et al. 2020
    licence: not stated for the data (the GLUECoS repository is MIT); third-party copy
    group_by: [question]  # most of the published dev part repeats training questions
    test_share: 0.4
    parts:
      train:
        - [gluecos-qa/train-v2.0.json]
        - [gluecos-qa/dev-v2.0.json]
  xquad-en:
    kind: qa
    credit: Artetxe, Ruder and Yogatama 2020
    licence: CC BY-SA 4.0
    free: true
    parts:
      train:
        - [xquad/xquad.en.json]
  xquad-hi:
    kind: qa
    credit: Artetxe, Ruder and Yogatama 2020
    licence: CC BY-SA 4.0
    free: true
    parts:
      train:
        - [xquad/xquad.hi.json]
  xquad-es:
    kind: qa
    credit: Artetxe, Ruder and Yogatama 2020
    licence: CC BY-SA 4.0
    free: true
    parts:
      train:
        - [xquad/xquad.es.json]
  mlqa-en:
    kind: qa
    credit: Lewis et al. 2020
    licence: CC BY-SA 3.0; third-party copy
    free: true
    parts:
      train:
        - [mlqa/dev-context-en-question-en.json]
  mlqa-hi:
    kind: qa
    credit: Lewis et al. 2020
    licence: CC BY-SA 3.0; third-party copy
    free: true
    parts:
      train:
        - [mlqa/dev-context-hi-question-hi.json]
  dialogsum-hinglish:
    kind: summarization
    credit: Chen, Liu, Chen and Zhang 2021 (DialogSum), model-translated with gpt-4o-mini by Srivastava 2026
    licence: not stated
    validation_share: 0.05
    parts:
      train:
        - [dialogsum-hinglish/hinglish_training_data_5000_.csv]
  ntrex-es:
    kind: parallel
    credit: Federmann, Kocmi and Xin 2022
    licence: CC BY-SA 4.0
    free: true
    parts:
      train:
        - - ntrex/newstest2019-src.eng.txt
          - ntrex/newstest2019-ref.spa.txt
  ntrex-ta:
    kind: parallel
    credit: Federmann, Kocmi and Xin 2022
    licence: CC BY-SA 4.0
    free: true
    parts:
      train:
        - - ntrex/newstest2019-src.eng.txt
          - ntrex/newstest2019-ref.tam.txt
  ntrex-ml:
    kind: parallel
    credit: Federmann, Kocmi and Xin 2022
    licence: CC BY-SA 4.0
    free: true
    parts:
      train:
        - - ntrex/newstest2019-src.eng.txt
          - ntrex/newstest2019-ref.mal.txt
  ud-pud-es:
    kind: parallel
    credit: Zeman et al. 2017
    licence: CC BY-SA 3.0
    free: true
    parts:
      train:
        - - ud-pud/en_pud-ud-test.conllu
          - ud-pud/es_pud-ud-test.conllu
  treebank-es:
    kind: treebank
    credit: Zeman et al. 2017 (Spanish PUD)
    licence: CC BY-SA 3.0
    free: true
    parts:
      train:
        - [ud-pud/es_pud-ud-test.conllu]
  dakshina-ta:
    kind: lexicon
    credit: Roark et al. 2020
    licence: CC BY-SA 4.0; third-party copy
    free: true
    optional: [test]
    parts:
      train:
        - [dakshina/ta.translit.sampled.train.tsv]
      validation:
        - [dakshina/ta.translit.sampled.dev.tsv]
      test:
        - [dakshina/ta.translit.sampled.test.tsv]

  muse-hi:
    kind: dictionary
    credit: Conneau, Lample, Ranzato, Denoyer and Jégou 2018
    licence: CC BY-NC 4.0 (non-commercial); third-party copy
    parts:
      train:
        - [muse/hi-en.txt]
        - [muse/en-hi.txt]
  gatitos-hi:
    kind: dictionary
    credit: Jones, Caswell, Saxena and Firat 2023
    licence: CC BY 4.0
    free: true
    columns: ["1", "2"]
    parts:
      train:
        - [gatitos/en_hi.tsv]
  gatitos-es:
    kind: dictionary
    credit: Jones, Caswell, Saxena and Firat 2023
    licence: CC BY 4.0
    free: true
    columns: ["1", "2"]
    parts:
      train:
        - [gatitos/en_es.tsv]
  hinge:
    kind: ratings
    credit: Srivastava and Singh 2021
    licence: not stated; third-party copy
    parts:
      train:
        - [hinge/train.csv, hinge/train_human_generated.pkl]
  massive-hi:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/hi.jsonl]
  massive-hi-localized:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/hi-localized.jsonl]
  massive-ta:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/ta.jsonl]
  massive-ta-localized:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/ta-localized.jsonl]
  massive-ml:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/ml.jsonl]
  massive-ml-localized:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/ml-localized.jsonl]
  massive-kn:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/kn.jsonl]
  massive-kn-localized:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/kn-localized.jsonl]
  massive-te:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/te.jsonl]
  massive-te-localized:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/te-localized.jsonl]
  massive-bn:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/bn.jsonl]
  massive-bn-localized:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/bn-localized.jsonl]
  massive-es:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/es.jsonl]
  massive-es-localized:
    kind: parallel
    credit: FitzGerald et al. 2022 (MASSIVE)
    licence: CC BY 4.0; third-party copy
    free: true
    parts:
      train:
        - [massive/es-localized.jsonl]
  tatoeba-challenge-hi:
    kind: parallel
    credit: Tatoeba contributors, in the test sets of Tiedemann 2020
    licence: CC BY 2.0 FR
    free: true
    parts:
      train:
        - [tatoeba-challenge/eng-hin.eng, tatoeba-challenge/eng-hin.hin]
  tatoeba-challenge-mr:
    kind: parallel
    credit: Tatoeba contributors, in the test sets of Tiedemann 2020
    licence: CC BY 2.0 FR
    free: true
    parts:
      train:
        - [tatoeba-challenge/eng-mar.eng, tatoeba-challenge/eng-mar.mar]
  tatoeba-challenge-bn:
    kind: parallel
    credit: Tatoeba contributors, in the test sets of Tiedemann 2020
    licence: CC BY 2.0 FR
    free: true
    parts:
      train:
        - [tatoeba-challenge/ben-eng.eng, tatoeba-challenge/ben-eng.ben]
  tatoeba-challenge-es:
    kind: parallel
    credit: Tatoeba contributors, in the test sets of Tiedemann 2020
    licence: CC BY 2.0 FR
    free: true
    parts:
      train:
        - [tatoeba-challenge/eng-spa.eng, tatoeba-challenge/eng-spa.spa]
  dstc2-mixed:
    kind: parallel
    credit: Banerjee, Moghe, Arora and Khapra 2018
    licence: Apache-2.0
    free: true
    parts:
      train:
        - [dstc2-mixed/trn.jsonl]
        - [dstc2-mixed/dev.jsonl]
  android-settings:
    kind: parallel
    credit: the Android Open Source Project and its translators
    licence: Apache-2.0; third-party copy
    free: true
    parts:
      train:
        - [android-settings/plain.jsonl]
  android-wikipedia:
    kind: parallel
    credit: the Wikimedia Foundation and its translators
    licence: Apache-2.0
    free: true
    parts:
      train:
        - [android-wikipedia/plain.jsonl]
  hint3-curekart:
    kind: classification
    credit: Arora, Jain, Chaturvedi and Modi 2020 (HINT3)
    licence: ODbL 1.0
    free: true
    labels: {NO_NODES_DETECTED: null}
    parts:
      train:
        - [hint3/curekart_train.csv]
      test:
        - [hint3/curekart_test.csv]
  hint3-sofmattress:
    kind: classification
    credit: Arora, Jain, Chaturvedi and Modi 2020 (HINT3)
    licence: ODbL 1.0
    free: true
    labels: {NO_NODES_DETECTED: null}
    parts:
      train:
        - [hint3/sofmattress_train.csv]
      test:
        - [hint3/sofmattress_test.csv]
  banking77:
    kind: classification
    credit: Casanueva et al. 2020
    licence: CC BY 4.0
    free: true
    parts:
      train:
        - [banking77/train.csv]
      test:
        - [banking77/test.csv]
files:
  lince-mt/train.txt:
    url: https://raw.githubusercontent.com/soumodiptab/code-mix-generation/f91869a8a53e66349f39fac94cce9563919ce974/data/train.txt
    sha256: b6a7a043288e51b1361f40623a55e2ab6e05c318b4f25c627aa5c260d9738bfa
  lince-mt/dev.txt:
    url: https://raw.githubusercontent.com/soumodiptab/code-mix-generation/f91869a8a53e66349f39fac94cce9563919ce974/data/dev.txt
    sha256: bccfb812b3bb30ead2e2fcbace57302d8e60ce1b5e14dc6b9768a245be7b24b5
  hinglish-top/train.tsv:
    url: https://raw.githubusercontent.com/google-research-datasets/Hinglish-TOP-Dataset/fdd3998a6573130659bfa1ce4b1ebe698df2bf3a/Dataset/Human%20Annotated%20Data/train.tsv
    sha256: 8bcf9a01e467a97195631f1ec9983af27ef9a752b6d8f8537764e81814102360
  hinglish-top/validation.tsv:
    url: https://raw.githubusercontent.com/google-research-datasets/Hinglish-TOP-Dataset/fdd3998a6573130659bfa1ce4b1ebe698df2bf3a/Dataset/Human%20Annotated%20Data/validation.tsv
    sha256: c713c7fb367713c3a5ed65b727d3d6329dd944f1032e786b06bcaedcf3cdc332
  hinglish-top/test.tsv:
    url: https://raw.githubusercontent.com/google-research-datasets/Hinglish-TOP-Dataset/fdd3998a6573130659bfa1ce4b1ebe698df2bf3a/Dataset/Human%20Annotated%20Data/test.tsv
    sha256: 9f7bd4f80b15956143b4188a113981735264944ac825d6231b60cc2444533791
  tatoeba/hin.txt:
    url: https://raw.githubusercontent.com/sudhirtakke/Translatiing-English-to-Hindi-/1d13ce353d9aef0d98cc9738a55b8205230aa0af/hin.txt
    sha256: 79e103bdc5abba20ae8b0e1b2c60cbc918cb47e2126dbbcebcfb4162c901a07b
  cocoa-mt/formality-control.train.telephony.en-hi.en:
    url: https://raw.githubusercontent.com/amazon-science/contrastive-controlled-mt/441e23a7c41beeac6329ffdb27d47024eb71b829/IWSLT2022/data/train/en-hi/formality-control.train.telephony.en-hi.en
    sha256: 0a0817623a5ee9ababb81f0a116cbb017e8a72ae694087f9eb6e61077d182f47
  cocoa-mt/formality-control.train.telephony.en-hi.formal.hi:
    url: https://raw.githubusercontent.com/amazon-science/contrastive-controlled-mt/441e23a7c41beeac6329ffdb27d47024eb71b829/IWSLT2022/data/train/en-hi/formality-control.train.telephony.en-hi.formal.hi
    sha256: 2739be42bf0a3f1d386b40d1cb6f86c849d06065da415aec1a1ff4f84a41aac1
  cocoa-mt/formality-control.train.topical-chat.en-hi.en:
    url: https://raw.githubusercontent.com/amazon-science/contrastive-controlled-mt/441e23a7c41beeac6329ffdb27d47024eb71b829/IWSLT2022/data/train/en-hi/formality-control.train.topical-chat.en-hi.en
    sha256: f8363a68ec775bffbeb02a31714d8d61e454bcab55592127982107ddd4845c59
  cocoa-mt/formality-control.train.topical-chat.en-hi.informal.hi:
    url: https://raw.githubusercontent.com/amazon-science/contrastive-controlled-mt/441e23a7c41beeac6329ffdb27d47024eb71b829/IWSLT2022/data/train/en-hi/formality-control.train.topical-chat.en-hi.informal.hi
    sha256: c710f9f711a0630beffa6009655ed008f11c99e5bd8b916aaa72e39c014ffa3e
  cocoa-mt/formality-control.test.en-hi.en:
    url: https://raw.githubusercontent.com/amazon-science/contrastive-controlled-mt/441e23a7c41beeac6329ffdb27d47024eb71b829/IWSLT2022/data/test/en-hi/formality-control.test.en-hi.en
    sha256: 402da5c57050894d6c3d7001f0e8f70a31b318de852ec9bac47b0145cce04f05
  cocoa-mt/formality-control.test.en-hi.formal.hi:
    url: https://raw.githubusercontent.com/amazon-science/contrastive-controlled-mt/441e23a7c41beeac6329ffdb27d47024eb71b829/IWSLT2022/data/test/en-hi/formality-control.test.en-hi.formal.hi
    sha256: b9b65874c296f35c96b736a3ae889e64c4a593443214cd75e5c319da6918b0c3
  ntrex/newstest2019-src.eng.txt:
    url: https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-src.eng.txt
    sha256: 389e8f5796c66db4f646dfad33e1ec622d74767af5ef112b42a1f2cd814df3cc
  ntrex/newstest2019-ref.hin.txt:
    url: https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.hin.txt
    sha256: 10d612b3960dc1f90d297aff7e3c6d39e6eb7221b912cef0c053d9f510e41bbc
  tico-19/all.en-hi.tmx:
    url: https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/TM/all.en-hi.tmx
    sha256: 6f1f983cdacb1d568d03ac991d4476db87e87dfe336009527e28247b6c39d2ca
  mt-geneval/geneval-sentences-feminine-dev.en_hi.en:
    url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/sentences/dev/geneval-sentences-feminine-dev.en_hi.en
    sha256: 8c96e0791091dd447fe0b2ea997d2b17ae56eae2237dfee85f2ca4e889a6fe4c
  mt-geneval/geneval-sentences-feminine-dev.en_hi.hi:
    url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/sentences/dev/geneval-sentences-feminine-dev.en_hi.hi
    sha256: 8238a1494654fbf5874a08e14e92885515bb38c68b6c70a5fc0204006a8caf98
  mt-geneval/geneval-sentences-masculine-test.en_hi.en:
    url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/sentences/test/geneval-sentences-masculine-test.en_hi.en
    sha256: 8b9c126c7cf58b2f401b04ca333e89e2dec88462e1027085fc53b730e21361aa
  mt-geneval/geneval-sentences-masculine-test.en_hi.hi:
    url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/sentences/test/geneval-sentences-masculine-test.en_hi.hi
    sha256: 2c8085d1e49c573e46f14d19a22bcdc13df7592cfa0ca5695386350072545097
  joshua-indian/dev.hi-en.en.0:
    url: https://raw.githubusercontent.com/joshua-decoder/indian-parallel-corpora/a2cd1a99a4f2dbf3a15fffce8182162cd27c1b7b/hi-en/dev.hi-en.en.0
    sha256: 6ad7e0fdeceba61bfa317504e5b9d8b3fa6ff5dcce40a8ac3d4180259e1ae501
  joshua-indian/dev.hi-en.hi:
    url: https://raw.githubusercontent.com/joshua-decoder/indian-parallel-corpora/a2cd1a99a4f2dbf3a15fffce8182162cd27c1b7b/hi-en/dev.hi-en.hi
    sha256: 6a121b37919e136f55144da57baa19f64cb3fb302f3e1b14407885a049378c60
  joshua-indian/devtest.hi-en.en.0:
    url: https://raw.githubusercontent.com/joshua-decoder/indian-parallel-corpora/a2cd1a99a4f2dbf3a15fffce8182162cd27c1b7b/hi-en/devtest.hi-en.en.0
    sha256: 67f7f4ffb286e3ac3984c19ebe56ddad5971beae4a2a23aadb548ba34db9c264
  joshua-indian/devtest.hi-en.hi:
    url: https://raw.githubusercontent.com/joshua-decoder/indian-parallel-corpora/a2cd1a99a4f2dbf3a15fffce8182162cd27c1b7b/hi-en/devtest.hi-en.hi
    sha256: 226cb39637b67007bc8a5b171e52cd932ef890d0a70d472e8511b04c1239d1e3
  joshua-indian/test.hi-en.en.0:
    url: https://raw.githubusercontent.com/joshua-decoder/indian-parallel-corpora/a2cd1a99a4f2dbf3a15fffce8182162cd27c1b7b/hi-en/test.hi-en.en.0
    sha256: b086cb6d57de27dece568aed0d3aeaa404babf6530045378e76b420f1195033e
  joshua-indian/test.hi-en.hi:
    url: https://raw.githubusercontent.com/joshua-decoder/indian-parallel-corpora/a2cd1a99a4f2dbf3a15fffce8182162cd27c1b7b/hi-en/test.hi-en.hi
    sha256: 0417dd005a1f91191add8c6733d9f4c14bf656ee8dc0bf0ca274b31a43b02e15
  sap-docs/software_documentation.dev.enhi.en:
    url: https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/software_documentation/dev_data/enhi/software_documentation.dev.enhi.en
    sha256: 3bcb0a970d57eb5df611b0d659c029638f55cff6ad7d8f1623a95cbf8ce40813
  sap-docs/software_documentation.dev.enhi.hi:
    url: https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/software_documentation/dev_data/enhi/software_documentation.dev.enhi.hi
    sha256: 98d1c377da0c22b8828681139bd7eecb42b845544805e6ee53df28fedf303b34
  sap-docs/software_documentation.test.enhi.en:
    url: https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/software_documentation/test_data/enhi/software_documentation.test.enhi.en
    sha256: c19dee8ed24b5f6277b262abcd0048be66e06e2b15aef2bba4150d87d7494b03
  sap-docs/software_documentation.test.enhi.hi:
    url: https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/software_documentation/test_data/enhi/software_documentation.test.enhi.hi
    sha256: f95ac2a49795c5ff1c9c7713d18d03450159db4fc7e7e5919739d5eac8b0a05b
  ud-pud/en_pud-ud-test.conllu:
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-PUD/f16eba4ae7f3d161870ed320676c5088b8fa476c/en_pud-ud-test.conllu
    sha256: c80584f2bc2b31d5bada78a1136f9feec7ac49e5e18898db02dea434b5b8f0aa
  ud-pud/hi_pud-ud-test.conllu:
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Hindi-PUD/8bc630f73e0737ce5ed9eaa97abf11f172ecc9bd/hi_pud-ud-test.conllu
    sha256: 3562b7f49420912acad70a45a483f683dcb44624ea92f82e21b29f2ee41a9dff
  xtreme-udpos/dev-hi.tsv:
    url: https://raw.githubusercontent.com/salesforce/MPT/a2349aa308fb6c1d4839765f6e44e11076ee1101/data/udpos/dev-hi.tsv
    sha256: 028bb28a1f8b054a1feb0190bfa8f9cdf591350de4729b7a265dde953f2c5e60
  xtreme-udpos/test-hi.tsv:
    url: https://raw.githubusercontent.com/salesforce/MPT/a2349aa308fb6c1d4839765f6e44e11076ee1101/data/udpos/test-hi.tsv
    sha256: 30258bc5621344da4502c79e4371d6429c3a64abcce7a477f59948d9ab256918
  xtreme-udpos/train-en.tsv:
    url: https://raw.githubusercontent.com/salesforce/MPT/a2349aa308fb6c1d4839765f6e44e11076ee1101/data/udpos/train-en.tsv
    sha256: fcfa6204703e2653a45f8e70e625cc3615613b7c3ec76315b5589f10d6cb3936
  ud-ewt/en_ewt-ud-test.conllu:
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb/en_ewt-ud-test.conllu
    sha256: e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd
  dakshina/hi.translit.sampled.train.tsv:
    url: https://raw.githubusercontent.com/karan757527/DA6401_Assignment3/daa53357fbeecf0813b010c9a287e13c3d496174/hi.translit.sampled.train.tsv
    sha256: 4b3f872d3363a91f949dfb640acab6a968ed7d2d65829a22af662c3e99ef7803
  dakshina/hi.translit.sampled.dev.tsv:
    url: https://raw.githubusercontent.com/karan757527/DA6401_Assignment3/daa53357fbeecf0813b010c9a287e13c3d496174/hi.translit.sampled.dev.tsv
    sha256: 62019ba0e046ceffd7211a2797daf2d2970da77586ee056dcecaa34c38392bce
  dakshina/hi.translit.sampled.test.tsv:
    url: https://raw.githubusercontent.com/karan757527/DA6401_Assignment3/daa53357fbeecf0813b010c9a287e13c3d496174/hi.translit.sampled.test.tsv
    sha256: 37dccdd2ca18a520267588b472f293ce805a1444a5ca2a99169417da17d9bafd
  sentimix-hi/Hinglish_train_14k_split_conll.txt:
    url: https://raw.githubusercontent.com/guptaanuj166/Hinglish-Sentiment-Analysis/a5ec188b1ee8b809dbef0ef50dd08ca21aa36013/Hinglish_train_14k_split_conll.txt
    sha256: 1dae7e8f63dcb994b64bee71a13fae81cc424f29dfca830704dd36e81ce3a4b2
  sentimix-hi/Hinglish_dev_3k_split_conll.txt:
    url: https://raw.githubusercontent.com/guptaanuj166/Hinglish-Sentiment-Analysis/a5ec188b1ee8b809dbef0ef50dd08ca21aa36013/Hinglish_dev_3k_split_conll.txt
    sha256: 9679768e0b6697be4c492b41f876756023fdb0face8cb86f8cd6cdb767acd1dc
  sentimix-hi/Hinglish_test_unalbelled_conll_updated.txt:
    url: https://raw.githubusercontent.com/guptaanuj166/Hinglish-Sentiment-Analysis/a5ec188b1ee8b809dbef0ef50dd08ca21aa36013/Hinglish_test_unalbelled_conll_updated.txt
    sha256: b71df6f50421d78a5c44df02d9e1dee537c3e758bf424dddf420c3ef59b00bdf
  sentimix-hi/Hinglish_test_labels.txt:
    url: https://raw.githubusercontent.com/guptaanuj166/Hinglish-Sentiment-Analysis/a5ec188b1ee8b809dbef0ef50dd08ca21aa36013/Hinglish_test_labels.txt
    sha256: adc2317d11bd55b8216fe1c7479bd04020fbbbb96764e59e3c7156423a73d077
  sentimix-es/final_train.conll:
    url: https://raw.githubusercontent.com/LouisdeBruijn/SentiMix/596e6c98c0ef1546de5a958e94e474abb9d513d7/develop-main/data/final_train.conll
    sha256: b78294c5b895b40fc1bcc4831d13104c38e3c7344fab80dae5993265d26444de
  sentimix-es/final_trial.conll:
    url: https://raw.githubusercontent.com/LouisdeBruijn/SentiMix/596e6c98c0ef1546de5a958e94e474abb9d513d7/develop-main/data/final_trial.conll
    sha256: 9f9d17e5b82f6e2c55963135188b5b676c058dc0e5fc310e477ad6d066082d71
  gluecos-sentiment-es/train.txt:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/Sentiment_EN_ES/train.txt
    sha256: e1d9ea69d7241b87a4f5947b8404c7cfe149f2dabfae5e210a88f46f085ef252
  gluecos-sentiment-es/validation.txt:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/Sentiment_EN_ES/validation.txt
    sha256: 3a790c27bd83de292c132339f58797ebcb0a39b3d7caebb648858e549bd96af3
  dravidian-ta/tamil_train.tsv:
    url: https://raw.githubusercontent.com/oligoglot/theedhum-nandrum/9fcb087a7486120b307ad13df850e239b0de046e/resources/data/tamil_train.tsv
    sha256: 4be61bf29cb68e83d682d33898bf41b2240d960f85e2ccec50e6c4fb8e24e243
  dravidian-kn/kannada_sentiment_full_dev.tsv:
    url: https://raw.githubusercontent.com/karthikrangasai/code-mixing-dravidian-languages/2c820a22c2176cd242845a3672f463ed38f69afe/split_data/fire_2020_sentiment/kannada/kannada_sentiment_full_dev.tsv
    sha256: da47a798258fc3bb474c4c9628483366a72c52dcf23e7f236ea9c26e35f7af19
  dravidian-kn/kannada_sentiment_full_train.tsv:
    url: https://raw.githubusercontent.com/karthikrangasai/code-mixing-dravidian-languages/2c820a22c2176cd242845a3672f463ed38f69afe/split_data/fire_2020_sentiment/kannada/kannada_sentiment_full_train.tsv
    sha256: 5e75643ff5c2b1b9a97fd1cd8af3ee2b0d97a494d707863e3a7650b1b0aabc8d
  dravidian-ta/tamil_dev.tsv:
    url: https://raw.githubusercontent.com/oligoglot/theedhum-nandrum/9fcb087a7486120b307ad13df850e239b0de046e/resources/data/tamil_dev.tsv
    sha256: d4bc37c4d0ccbca7079ea5f5c0c6d3ef0fcca3a084be7af28ec052bc5cdfe5f2
  dravidian-ta/tamil_test_answer.tsv:
    url: https://raw.githubusercontent.com/oligoglot/theedhum-nandrum/9fcb087a7486120b307ad13df850e239b0de046e/resources/data/tamil_test_answer.tsv
    sha256: 8047bb44125bbc926d38aafea01e2b342bdbd317b53baee8c4dccaeae58021e1
  dravidian-ml/malayalam_train.tsv:
    url: https://raw.githubusercontent.com/oligoglot/theedhum-nandrum/9fcb087a7486120b307ad13df850e239b0de046e/resources/data/malayalam_train.tsv
    sha256: e7bc2e7c068bf4752c3acb8e7a35a2e1d293f2fa425670109c8c0b6df3b3371f
  dravidian-ml/malayalam_dev.tsv:
    url: https://raw.githubusercontent.com/oligoglot/theedhum-nandrum/9fcb087a7486120b307ad13df850e239b0de046e/resources/data/malayalam_dev.tsv
    sha256: 67738f9abdbedb8c9359e0d5c1e6be3adf820649fad2d9a8aa6df45a0cadda86
  dravidian-ml/malayalam_test_results.tsv:
    url: https://raw.githubusercontent.com/oligoglot/theedhum-nandrum/9fcb087a7486120b307ad13df850e239b0de046e/resources/data/malayalam_test_results.tsv
    sha256: 97c792d231ce0522350a9d90c47ab5a0536f985786bd3cd1fd3d4e5b878b6f04
  tweeteval-sentiment/test_text.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/sentiment/test_text.txt
    sha256: 09a93a55c63fd93f97485ef7302889d7edb4091cd49733aa37da094f0bfa0675
  tweeteval-sentiment/test_labels.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/sentiment/test_labels.txt
    sha256: 6afb4afe9374d1f983bcf9a7c79b108d0f37fdf020a83f30488309bed215db9d
  tweeteval-sentiment/val_text.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/sentiment/val_text.txt
    sha256: e5b021e6fc45064c260b09814b803d8f56cada519c4d952d72f43d48a350a964
  tweeteval-sentiment/val_labels.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/sentiment/val_labels.txt
    sha256: b4566926c72e2e4e2916c864def94e76c4cdde52446af2c7ba4fc2006e057e51
  xlm-t-english/train_text.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/train_text.txt
    sha256: 722279375ca031c77d4d783458d024bba7c3bafda9c65bbcc63351fcd40b1f1a
  xlm-t-english/train_labels.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/train_labels.txt
    sha256: 1225a2d319fe4831e1dcb859a51e21c6a8a40c627f4a18c4e872554c385d23f5
  xlm-t-english/val_text.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/val_text.txt
    sha256: 666d14304548270ebaa334ef0b407078992f963b1f3c4a0544ceeb4233ad8758
  xlm-t-english/val_labels.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/val_labels.txt
    sha256: 2728c5af0a67fdb89dfbab4663e5df365c529bb7c513192e829771ebe16aef65
  xlm-t-english/test_text.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/test_text.txt
    sha256: d7c02dd3e081d9d9ac2f2f4c819a1f265048c3f7e48e313d9b16e7a90ecb1184
  xlm-t-english/test_labels.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/test_labels.txt
    sha256: 7977cc5b0346f7ddab596fa6655ee7d2fe9f36c77129bfc14f3307d607a91761
  xlm-t-hindi/train_text.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/hindi/train_text.txt
    sha256: c1d4c6aaaf8f618c6a3f7e0e3aebe63fff7fa33763fe997f7f67b49227087d31
  xlm-t-hindi/train_labels.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/hindi/train_labels.txt
    sha256: 1225a2d319fe4831e1dcb859a51e21c6a8a40c627f4a18c4e872554c385d23f5
  xlm-t-hindi/val_text.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/hindi/val_text.txt
    sha256: bfb3e63517b2db68b27e76981d82f4ed466eeb73a1f431fef6ae0f6fe94ecb77
  xlm-t-hindi/val_labels.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/hindi/val_labels.txt
    sha256: 2728c5af0a67fdb89dfbab4663e5df365c529bb7c513192e829771ebe16aef65
  xlm-t-hindi/test_text.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/hindi/test_text.txt
    sha256: 090bdb88289e3fc30a3ca7c27c458b89d8f0f6918e588125a180014ae7f11ca3
  xlm-t-hindi/test_labels.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/hindi/test_labels.txt
    sha256: 7977cc5b0346f7ddab596fa6655ee7d2fe9f36c77129bfc14f3307d607a91761
  xlm-t-spanish/train_text.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/spanish/train_text.txt
    sha256: 8d6c55413482605e3c8ea8abc129824c2c3492f803fa12f79ddb6b037667c16f
  xlm-t-spanish/train_labels.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/spanish/train_labels.txt
    sha256: 1225a2d319fe4831e1dcb859a51e21c6a8a40c627f4a18c4e872554c385d23f5
  xlm-t-spanish/val_text.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/spanish/val_text.txt
    sha256: 5184902f010a6180fb1bb8d085a73f97e2bca9a059d79655e8e97e5d6ef3b920
  xlm-t-spanish/val_labels.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/spanish/val_labels.txt
    sha256: 2728c5af0a67fdb89dfbab4663e5df365c529bb7c513192e829771ebe16aef65
  xlm-t-spanish/test_text.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/spanish/test_text.txt
    sha256: c075f04461e28d63703d52bc14f55b104e9004c5ff64a56d9de2bc142372452c
  xlm-t-spanish/test_labels.txt:
    url: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/spanish/test_labels.txt
    sha256: 7977cc5b0346f7ddab596fa6655ee7d2fe9f36c77129bfc14f3307d607a91761
  ner-hinglish/annotatedData.csv:
    url: https://raw.githubusercontent.com/SilentFlame/Named-Entity-Recognition/2bcdbacca02decd6769cb53f82381100c2248c6e/Twitterdata/annotatedData.csv
    sha256: 6cb9d6e9a4d8f2a785bc4912d0b9f2b44727a4b7958fd18cbf0208dc5e2b9c68
  ner-precog/ner.final.features:
    url: https://raw.githubusercontent.com/precog-iiith/hindi-english-code-mixing-lidf-ner/be1e3d62c2e9aaa198958bd42c8adce39b55c3a5/ner/data/ner.final.features
    sha256: 4cebb80701b389a86a13c4cd146fb533829d6a275601bc393c4a91d26eaacbe4
  hinglid/validation.txt:
    url: https://raw.githubusercontent.com/l3cube-pune/code-mixed-nlp/085a188b858ffc424cd0489e597fd105191597b9/L3Cube-HingLID/validation.txt
    sha256: f9e9e96d1961eac04ce21165dab345a19fcfb4d28f8cc639804a40494010188c
  hinglid/test.txt:
    url: https://raw.githubusercontent.com/l3cube-pune/code-mixed-nlp/085a188b858ffc424cd0489e597fd105191597b9/L3Cube-HingLID/test.txt
    sha256: 6007c2999e97e946ebf3b2ca49ddff16fda0a29e7b6c9ca28d0d006329f70303
  gluecos-nli/multinli.train.en.tsv:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/NLI_EN_HI/XNLI-MT-1.0/multinli/multinli.train.en.tsv
    sha256: 92d546b715814673d61e1dff31218d8b537ec0194a38057c805d4e611d8df377
  xnli/dev-en.tsv:
    url: https://raw.githubusercontent.com/wuhjie/few_shots_that_matters_wu/6bfe6324e428ec21a777b5543cd8e50ec82dcb3c/data/xnli/dev-en.tsv
    sha256: 7e7ac6fe0b84ce13517710e2c3edfc9371076059f44ff6e1090e6eb82439a8b2
  xnli/dev-hi.tsv:
    url: https://raw.githubusercontent.com/wuhjie/few_shots_that_matters_wu/6bfe6324e428ec21a777b5543cd8e50ec82dcb3c/data/xnli/dev-hi.tsv
    sha256: 911c4dc546d50642a62e2363f18598988feb56e885f28e1052314788a7a41ac7
  gluecos-qa/train-v2.0.json:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/QA_EN_HI/train-v2.0.json
    sha256: bd2adcbffa5b550222c9d8271391c2c3a28cdc084d2cac1d0eeb6b77ec7e6fac
  gluecos-qa/dev-v2.0.json:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/QA_EN_HI/dev-v2.0.json
    sha256: a76a3533dacbcb68971164ae857471d34c0b70d794ea4d9ff51f5f10f6ce49e6
  xquad/xquad.en.json:
    url: https://raw.githubusercontent.com/google-deepmind/xquad/7d30520c717524000f0d9d2f9c10a069acd9d285/xquad.en.json
    sha256: e4c57d1c9143aaa1c5d265ba5987a65f4e69528d2a98f29d6e75019b10344f29
  xquad/xquad.hi.json:
    url: https://raw.githubusercontent.com/google-deepmind/xquad/7d30520c717524000f0d9d2f9c10a069acd9d285/xquad.hi.json
    sha256: df2cce3532b37e9beb8979704b5c9a4bf874358f105395a298b89427b43b9d24
  xquad/xquad.es.json:
    url: https://raw.githubusercontent.com/google-deepmind/xquad/7d30520c717524000f0d9d2f9c10a069acd9d285/xquad.es.json
    sha256: dcbae93ec3a9f4b9e78fd834a171d6f96c1a875e10e15b7530b7e4ef4971e37e
  mlqa/dev-context-en-question-en.json:
    url: https://raw.githubusercontent.com/wuhjie/few_shots_that_matters_wu/6bfe6324e428ec21a777b5543cd8e50ec82dcb3c/data/mlqa/MLQA_V1/dev/dev-context-en-question-en.json
    sha256: 85e0b48afa438f2938b6d74f3896133c87cb5f96e68d5280c5a36f67a6c56ab1
  mlqa/dev-context-hi-question-hi.json:
    url: https://raw.githubusercontent.com/wuhjie/few_shots_that_matters_wu/6bfe6324e428ec21a777b5543cd8e50ec82dcb3c/data/mlqa/MLQA_V1/dev/dev-context-hi-question-hi.json
    sha256: 36034fc6df13ee8955663550aa6ba014811094155c5392eb62014e4b02ffb391
  dialogsum-hinglish/hinglish_training_data_5000_.csv:
    url: https://raw.githubusercontent.com/suyashsri010/Code-Mixed-TEXT-summarization/4159e028cd84ff26cad4081f0c3589250e8b26ad/hinglish_training_data_5000_.csv
    sha256: 9ef9d6c9490a24761be0a0ac9ca0468d0ddf21d50ed8241c230cbeaf6e066d65
  ntrex/newstest2019-ref.spa.txt:
    url: https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.spa.txt
    sha256: 0ad8129e5ce0bea86ba7e0ea0db0504d6626b8a4d2a7cf4c44b7791c70e99b84
  ntrex/newstest2019-ref.tam.txt:
    url: https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.tam.txt
    sha256: dbc64d8191738c0bad1b6ee0e4357edfa18a02dedd15cb523ae4c9205dce55eb
  ntrex/newstest2019-ref.mal.txt:
    url: https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.mal.txt
    sha256: 75ccc6035099e5e6c14437e287d175e060eedb291d2d7f0ebf895aae2503ce81
  ud-pud/es_pud-ud-test.conllu:
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Spanish-PUD/818a82b8628c9cbec78750c7e83ccba34b9ce22b/es_pud-ud-test.conllu
    sha256: 48a7b5c7f409100b24eba90c7397e01f6fecaaf3207315a9a1bda029f77e98d3
  dakshina/ta.translit.sampled.train.tsv:
    url: https://raw.githubusercontent.com/ajithraghavan/VisAI/2abaa5142527ae9d92724d8fb1799ffaf0815980/dataset/ta.translit.sampled.train.tsv
    sha256: 085760e523562b46103b16cfb60a0fd2c5c703bc93e57d9ed2e949e428d172b1
  dakshina/ta.translit.sampled.dev.tsv:
    url: https://raw.githubusercontent.com/ajithraghavan/VisAI/2abaa5142527ae9d92724d8fb1799ffaf0815980/dataset/ta.translit.sampled.dev.tsv
    sha256: c5bb92e01c7a2a1d1b8d18463d690519a8100fa14dbde7b38ea3e366df7a0bf8
  dakshina/ta.translit.sampled.test.tsv:
    url: https://raw.githubusercontent.com/ajithraghavan/VisAI/2abaa5142527ae9d92724d8fb1799ffaf0815980/dataset/ta.translit.sampled.test.tsv
    sha256: 062fdc82d1d8cb035edfc92895e794de2b8491c287ba285cabe22930a8ea2c3c
  hinge/train.csv:
    url: https://raw.githubusercontent.com/prashantkodali/PreCogIIITH-HinglishEval-INLG-2022/705755442ace32c1a13d11e1ffdb601b71e38446/dataset/train.csv
    sha256: 1e7b09167b56515a617a90f8b83c61711df9e2e3796557f7c54dc4f7e036a666
  hinge/train_human_generated.pkl:
    url: https://raw.githubusercontent.com/prashantkodali/PreCogIIITH-HinglishEval-INLG-2022/705755442ace32c1a13d11e1ffdb601b71e38446/dataset/train_human_generated.pkl
    sha256: 8fe6085bbcb39c014f79faaac540ce7fa03d054924a600f340247f9ebb0dcf21
  muse/hi-en.txt:
    url: https://raw.githubusercontent.com/bala-srini-32/CSE293_NLP/0115616d063c7ee0cafd8fea3dce247870132076/data/crosslingual/dictionaries/hi-en.txt
    sha256: 8c0113c374c24182a80edcefeea5706ab5817a5a6acc8a25e953b6562ea1f8c1
  muse/en-hi.txt:
    url: https://raw.githubusercontent.com/bala-srini-32/CSE293_NLP/0115616d063c7ee0cafd8fea3dce247870132076/data/crosslingual/dictionaries/en-hi.txt
    sha256: e6a06158bbd5b23d326083b542c0f839020e2a01413a46db0658c2c08c4e81ea
  gatitos/en_hi.tsv:
    url: https://raw.githubusercontent.com/google-research/url-nlp/ec1cfc8ca7c1e26a59f122f4a2a5bb94910bfa15/gatitos/en_hi.tsv
    sha256: bbc19386c6e1140a0949c1d98522d987c365ec2626956e5f51fb44eb9767eccb
  gatitos/en_es.tsv:
    url: https://raw.githubusercontent.com/google-research/url-nlp/ec1cfc8ca7c1e26a59f122f4a2a5bb94910bfa15/gatitos/en_es.tsv
    sha256: 02f5bc6d375b3d4314bdedbdfcbd54c3e1d0c99bb000eba977eb86724318d617
  gluecos-sentiment-hi/train.txt:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/Sentiment_EN_HI/Romanized/train.txt
    sha256: a7c8a190a7aff848fed2aef1ecbfbf3aca13579a58c0c4f3496705b6f4456d8b
  gluecos-sentiment-hi/validation.txt:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/Sentiment_EN_HI/Romanized/validation.txt
    sha256: 5621a93bcbfa6af02ae7b9326f9339989139c91bff23cf56b49bf7b415653b22
  trac1-hi/agr_hi_train.csv:
    url: https://raw.githubusercontent.com/kmi-linguistics/trac-1/cc0ec40468e2bbe9549c30ee8d016424479cd9bf/hindi/agr_hi_train.csv
    sha256: 70b4a8eff7f051df8ec813478ab0ae41bbc0ec656ea8c5f2909083aa10b6563a
  trac1-hi/agr_hi_dev.csv:
    url: https://raw.githubusercontent.com/kmi-linguistics/trac-1/cc0ec40468e2bbe9549c30ee8d016424479cd9bf/hindi/agr_hi_dev.csv
    sha256: 8ec34c922293beeced07916756708a13f221cb426aa4283a6704f6967caba2e8
  gluecos-lid-hi/train.txt:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/LID_EN_HI/Romanized/train.txt
    sha256: c53c36c4fef13b5a0eeedd6d310a07ef342f5d7a4d82149f4f5efccabcb6fb4d
  gluecos-lid-hi/validation.txt:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/LID_EN_HI/Romanized/validation.txt
    sha256: f2965560a1f2fe1da030f3685eb4f5fd0a7ebee568708850bcc014db5bb9896f
  lince-lid-es/train.conll:
    url: https://raw.githubusercontent.com/RalleGr/msc-code-switching/6a85c6d6b943567d2cbc4c04fa9e14629a2824b8/datasets/bilingual-annotated/en-es/train.conll
    sha256: d07c8736659ec5898cef079a90ae31192e5a47e4f7ff1fdb131715911f12da9f
  lince-lid-es/dev.conll:
    url: https://raw.githubusercontent.com/RalleGr/msc-code-switching/6a85c6d6b943567d2cbc4c04fa9e14629a2824b8/datasets/bilingual-annotated/en-es/dev.conll
    sha256: 3bf10ea91a29989fbbb8690cf5c2401af03057390f677ece02d86c20b9e2368c
  gluecos-pos-hi-ud/train.txt:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/POS_EN_HI_UD/Romanized/train.txt
    sha256: f38d289a525bb98542b34733fb8eba568412ebfa6c5762e5381a3fa11b2ccf66
  gluecos-pos-hi-ud/validation.txt:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/POS_EN_HI_UD/Romanized/validation.txt
    sha256: 8eec5737300ae54e79e6ca7b5a24d97eb63d9b525586adae9234739a0eb6354d
  gluecos-pos-es/train.txt:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/POS_EN_ES/train.txt
    sha256: 8cb7201c5d9987debdfb5cf48f5e0fb2e075737b6fca84617ffbba8768218ab2
  gluecos-pos-es/validation.txt:
    url: https://raw.githubusercontent.com/microsoft/GLUECoS/3d170bb71cbe04f443ff974d3d3217d78ac28acd/Data/Processed_Data/POS_EN_ES/validation.txt
    sha256: 245131d805b9a18742706c4ad5affe48f5b823d55783639fee46a7565322cc93
  masac-erc/MaSaC_train_erc.json:
    url: https://raw.githubusercontent.com/LCS2-IIITD/EDiReF-SemEval2024/b28a3673b2561ffc7d5b11149266bf8b63cba5ab/Data/Task%20A/MaSaC_train_erc.json
    sha256: 706389108fb623d38be766ffa8f2bec9717c4c0e2e7d25424a2a7b1b43ff830d
  masac-erc/MaSaC_val_erc.json:
    url: https://raw.githubusercontent.com/LCS2-IIITD/EDiReF-SemEval2024/b28a3673b2561ffc7d5b11149266bf8b63cba5ab/Data/Task%20A/MaSaC_val_erc.json
    sha256: 0a72eb6f85ca8444d59ceb6f9c4bcde7e9048a75baeda43ae10c37d8d84d8d3a
  kgp-tweets/socialMixedTweets.txt:
    url: https://raw.githubusercontent.com/kaustubhhiware/code-mixing/fc100a353c2932c65b571f077a248cc20332caec/Task_3_SenseDeviation/socialMixedTweets.txt
    sha256: d8c802cd456a25b9cdc39ee7cd4b602f2cca65b0b8f0a7dd9db0f0eb3b302cca
  hinglishnorm/hinglishNorm_trainSet.json:
    url: https://raw.githubusercontent.com/piyushmakhija5/hinglishNorm/8342e8b8b8049b28052d0f9cf0446ebad508fb6e/dataset/hinglishNorm_trainSet.json
    sha256: cf622e18d943de8fc28a869b0a7d76076676b83238ebbd61f96850ef86c2f337
  ted2020/en-hi.txt.zip:
    url: https://raw.githubusercontent.com/aakash-agarwal-002/codemix_spoken_mt/a053a8f8335628640798db6c4bede6a5de514254/spoken/datasets/TED2020/en-hi.txt.zip
    sha256: 4aaea1c9fb2fda3c96926c1c9494a3da502b0f80bf2ee958531691c0e55917ce
  chat-en-hi/wmt20-train.csv:
    url: https://raw.githubusercontent.com/babangain/en_hi_chat_qna_translation/7aca86975f9af16eb55e195c95a9f9f1d635fc09/data/wmt20_csv/train.csv
    sha256: b1ac4180feeb7486b74451b138ccd30cdd4162cf2142ce24cb187393e1a89c86
  lince-mt-hindi/train.txt:
    url: https://raw.githubusercontent.com/devanshg27/cm_translation/e9c42505c75db0e83c3195f73207e0fafbe3015b/preprocessing/translated_data/train.txt
    sha256: ca41dd83fa71cfc0d9668b6cdc3a02f5c5427fdf0bd5633209862911586716bf
  massive/en-US.jsonl:
    url: https://raw.githubusercontent.com/EMMANUELOMONDI/Graphics_CAT1/baae1a2d3024036dcf8df254b20e1dd8c3b3d0cf/data/en-US.jsonl
    sha256: c70f75c6a543a26e249ec383df67733ad9b1066f6c0406c2e04a3f03356e407e
  massive/en-hi-IN.xlsx:
    url: https://raw.githubusercontent.com/EMMANUELOMONDI/Graphics_CAT1/baae1a2d3024036dcf8df254b20e1dd8c3b3d0cf/output/en-hi-IN.xlsx
    sha256: 07dfcfd96c71371bc1223970a55614283b70efa7fc25d5086d113c450811f50b
  massive/en-ta-IN.xlsx:
    url: https://raw.githubusercontent.com/EMMANUELOMONDI/Graphics_CAT1/baae1a2d3024036dcf8df254b20e1dd8c3b3d0cf/output/en-ta-IN.xlsx
    sha256: fc15a1a4473c9a356ca3071936bb813482f4d56aa3e1b56a115394cab27d7c07
  massive/en-ml-IN.xlsx:
    url: https://raw.githubusercontent.com/EMMANUELOMONDI/Graphics_CAT1/baae1a2d3024036dcf8df254b20e1dd8c3b3d0cf/output/en-ml-IN.xlsx
    sha256: fdce2cb5185e7fdca82e158dabbc85b1b3b665376790c9e485ebb56426ee97af
  massive/en-kn-IN.xlsx:
    url: https://raw.githubusercontent.com/EMMANUELOMONDI/Graphics_CAT1/baae1a2d3024036dcf8df254b20e1dd8c3b3d0cf/output/en-kn-IN.xlsx
    sha256: 3703b51a6f13e14bc7c9706dbcc3c64a90728d472702676dd9e71ffe90995652
  massive/en-te-IN.xlsx:
    url: https://raw.githubusercontent.com/EMMANUELOMONDI/Graphics_CAT1/baae1a2d3024036dcf8df254b20e1dd8c3b3d0cf/output/en-te-IN.xlsx
    sha256: 57ee62745a8424772812145ef3f8a1cdb7cac72138bf2a01a89e1a29a411af5c
  massive/en-bn-BD.xlsx:
    url: https://raw.githubusercontent.com/EMMANUELOMONDI/Graphics_CAT1/baae1a2d3024036dcf8df254b20e1dd8c3b3d0cf/output/en-bn-BD.xlsx
    sha256: 02848a07fbab105c2e2a4b93c6fe5a112455bd98b521bee3897685baa8227be3
  massive/en-es-ES.xlsx:
    url: https://raw.githubusercontent.com/EMMANUELOMONDI/Graphics_CAT1/baae1a2d3024036dcf8df254b20e1dd8c3b3d0cf/output/en-es-ES.xlsx
    sha256: 8b43eb4141df4da7d41569cc8ef78ce0d192569fe8f64aa41f3a2eee73bba7cd
  tatoeba-challenge/eng-hin.eng:
    url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-hin/tatoeba-test-v2021-08-07.eng
    sha256: 84bf2824b56142d053a4603ceb0e2e7490945ccb01a61cc33f3264e94c4d6f12
  tatoeba-challenge/eng-hin.hin:
    url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-hin/tatoeba-test-v2021-08-07.hin
    sha256: 1bd48560ef1e57395c660c36f12c711f78487e0d750bd605fc3e1c9edd3c7f96
  tatoeba-challenge/eng-mar.eng:
    url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-mar/tatoeba-test-v2021-08-07.eng
    sha256: 4f26b97bd0b63da3792668a77e9221351ecb55bd5987131b3d187057bfea6c1c
  tatoeba-challenge/eng-mar.mar:
    url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-mar/tatoeba-test-v2021-08-07.mar
    sha256: b82e96d90f5c3f377a7e503ffc6c4774fa0d9a9d40f5165fcbd2b9b6d30c8bcd
  tatoeba-challenge/ben-eng.eng:
    url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/ben-eng/tatoeba-test-v2021-08-07.eng
    sha256: ec263a3cdfc4f9717be6775db395b0c24ecadbeac6c906cc1158d21574ff31b9
  tatoeba-challenge/ben-eng.ben:
    url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/ben-eng/tatoeba-test-v2021-08-07.ben
    sha256: 64f180acbee5eb494129310bdd2b949765315de74d2650d0731c9cc57a4b6c4e
  tatoeba-challenge/eng-spa.eng:
    url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-spa/tatoeba-test-v2021-08-07.eng
    sha256: 74da6b3ced819694959c14aadda79876abcd8d0aa6163a79fa4381bfb473c23e
  tatoeba-challenge/eng-spa.spa:
    url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-spa/tatoeba-test-v2021-08-07.spa
    sha256: 204c4d49224aa8bb974927daee66368c1b00068e3b6815fdba41d1265699cd93
  android-settings/en.xml:
    url: https://raw.githubusercontent.com/Ankits-lab/packages_apps_Settings/82cbefb9817e5b244bb50fdaffbe0f90381f269c/res/values/strings.xml
    sha256: d99e795a686ab7bfd2591f17c48349cf76baa6d5b1464e8c38ddf80c1e8e7699
  android-settings/hi.xml:
    url: https://raw.githubusercontent.com/Ankits-lab/packages_apps_Settings/82cbefb9817e5b244bb50fdaffbe0f90381f269c/res/values-hi/strings.xml
    sha256: 560652177f18c7e78717bcdbcf34819c39e2387bcc2e0e9c437b943c021b0f65
  android-wikipedia/en.xml:
    url: https://raw.githubusercontent.com/wikimedia/apps-android-wikipedia/aa428fa31b6f9fac1129116cdae5a32e8774809b/app/src/main/res/values/strings.xml
    sha256: 95593e7034a70ac42a3bdd3d46507c8a27c1bfbc5499e3d8267c86efd6308fa7
  android-wikipedia/hi.xml:
    url: https://raw.githubusercontent.com/wikimedia/apps-android-wikipedia/aa428fa31b6f9fac1129116cdae5a32e8774809b/app/src/main/res/values-hi/strings.xml
    sha256: 93747c28a0f1febabcc63f942c788586119dcd1dd13ea401712a92f951b9af1f
  dstc2-mixed/english-trn.txt:
    url: https://raw.githubusercontent.com/sumanbanerjee1/Code-Mixed-Dialog/9df1d4dc800548a883f8bc1a9ce4116c77aebc02/data/english/dialog-dstc2-trn.txt
    sha256: 2da81aa89cb1653a4f7bf81f23e00071fce2585bbf4b63d4701a04533785d80b
  dstc2-mixed/hindi-trn.txt:
    url: https://raw.githubusercontent.com/sumanbanerjee1/Code-Mixed-Dialog/9df1d4dc800548a883f8bc1a9ce4116c77aebc02/data/hindi/dialog-dstc2-trn.txt
    sha256: 8b3b4c3e010cfeb44af33dc3c7e0994877c9af3f2bda5719102668a0728ee55b
  dstc2-mixed/english-dev.txt:
    url: https://raw.githubusercontent.com/sumanbanerjee1/Code-Mixed-Dialog/9df1d4dc800548a883f8bc1a9ce4116c77aebc02/data/english/dialog-dstc2-dev.txt
    sha256: 939f3fa76d398b4941b6e998892d14a9becb13720333c6d31264c0a5555c1d5b
  dstc2-mixed/hindi-dev.txt:
    url: https://raw.githubusercontent.com/sumanbanerjee1/Code-Mixed-Dialog/9df1d4dc800548a883f8bc1a9ce4116c77aebc02/data/hindi/dialog-dstc2-dev.txt
    sha256: 01221ade468a956e75ff1d90aac7c5be3d25bbc5a8524787a9a54846c5b600e5
  hint3/curekart_train.csv:
    url: https://raw.githubusercontent.com/hellohaptik/HINT3/99965c892ea9a6801a87083d3861b0b04c91a4e7/dataset/v2/train/curekart_train.csv
    sha256: 99620b357d20801cbbebe2823d606d1afecd9414074d97a7386aaf2493f8911f
  hint3/curekart_test.csv:
    url: https://raw.githubusercontent.com/hellohaptik/HINT3/99965c892ea9a6801a87083d3861b0b04c91a4e7/dataset/v2/test/curekart_test.csv
    sha256: 47bf651cafa8b8f476ca4bea3052ee9a29c5bc6a4d841f2162f12ad16064f5a0
  hint3/sofmattress_train.csv:
    url: https://raw.githubusercontent.com/hellohaptik/HINT3/99965c892ea9a6801a87083d3861b0b04c91a4e7/dataset/v2/train/sofmattress_train.csv
    sha256: 0addf4dc4b9df1e71509da5318d5a9f6e9a5d6eb98b9584d55cab3da7badf4b1
  hint3/sofmattress_test.csv:
    url: https://raw.githubusercontent.com/hellohaptik/HINT3/99965c892ea9a6801a87083d3861b0b04c91a4e7/dataset/v2/test/sofmattress_test.csv
    sha256: 9c4746f7cf445b5db276260e1c05b9e7b102fa2bca0ce1ace20f51df0ba53aae
  banking77/train.csv:
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/train.csv
    sha256: b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b
  banking77/test.csv:
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/test.csv
    sha256: d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d
extracts:
  ted2020/TED2020.en-hi.en: {file: ted2020/en-hi.txt.zip, member: TED2020.en-hi.en}
  ted2020/TED2020.en-hi.hi: {file: ted2020/en-hi.txt.zip, member: TED2020.en-hi.hi}
  lince-mt-hindi/train.en: {file: lince-mt/train.txt, column: 1}
  massive/hi.jsonl: {file: massive/en-hi-IN.xlsx, english: massive/en-US.jsonl, recipe: massive}
  massive/hi-localized.jsonl: {file: massive/en-hi-IN.xlsx, english: massive/en-US.jsonl, recipe: massive_localized}
  massive/ta.jsonl: {file: massive/en-ta-IN.xlsx, english: massive/en-US.jsonl, recipe: massive}
  massive/ta-localized.jsonl: {file: massive/en-ta-IN.xlsx, english: massive/en-US.jsonl, recipe: massive_localized}
  massive/ml.jsonl: {file: massive/en-ml-IN.xlsx, english: massive/en-US.jsonl, recipe: massive}
  massive/ml-localized.jsonl: {file: massive/en-ml-IN.xlsx, english: massive/en-US.jsonl, recipe: massive_localized}
  massive/kn.jsonl: {file: massive/en-kn-IN.xlsx, english: massive/en-US.jsonl, recipe: massive}
  massive/kn-localized.jsonl: {file: massive/en-kn-IN.xlsx, english: massive/en-US.jsonl, recipe: massive_localized}
  massive/te.jsonl: {file: massive/en-te-IN.xlsx, english: massive/en-US.jsonl, recipe: massive}
  massive/te-localized.jsonl: {file: massive/en-te-IN.xlsx, english: massive/en-US.jsonl, recipe: massive_localized}
  massive/bn.jsonl: {file: massive/en-bn-BD.xlsx, english: massive/en-US.jsonl, recipe: massive}
  massive/bn-localized.jsonl: {file: massive/en-bn-BD.xlsx, english: massive/en-US.jsonl, recipe: massive_localized}
  massive/es.jsonl: {file: massive/en-es-ES.xlsx, english: massive/en-US.jsonl, recipe: massive}
  massive/es-localized.jsonl: {file: massive/en-es-ES.xlsx, english: massive/en-US.jsonl, recipe: massive_localized}
  dstc2-mixed/trn.jsonl: {file: dstc2-mixed/hindi-trn.txt, english: dstc2-mixed/english-trn.txt, recipe: dialogues}
  dstc2-mixed/dev.jsonl: {file: dstc2-mixed/hindi-dev.txt, english: dstc2-mixed/english-dev.txt, recipe: dialogues}
  android-settings/plain.jsonl: {file: android-settings/hi.xml, english: android-settings/en.xml, recipe: android}
  android-wikipedia/plain.jsonl: {file: android-wikipedia/hi.xml, english: android-wikipedia/en.xml, recipe: android}
