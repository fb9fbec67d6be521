# Public data. A part lists sources; a source is one file, or an English file and its translation.
# A file is known by its path under data/raw, which is also its path in a mirror folder.
sets:
  lince-mt:
    kind: translation
    credit: Chen, Aguilar, Srinivasan, Diab and Solorio 2022 (CALCS, LinCE)
    licence: not stated; third-party copy
    parts:
      train:
        - [lince-mt/train.txt]
      validation:
        - [lince-mt/dev.txt]
  hinglish-top:
    kind: translation
    credit: Agarwal et al. 2022
    licence: Apache-2.0
    optional: [test]
    parts:
      train:
        - [hinglish-top/train.tsv]
      validation:
        - [hinglish-top/validation.tsv]
      test:
        - [hinglish-top/test.tsv]
  tatoeba:
    kind: parallel
    credit: Tatoeba contributors, named on each line
    licence: CC BY 2.0 FR; third-party copy
    columns: ["1", "2"]
    parts:
      train:
        - [tatoeba/hin.txt]
  cocoa-mt:
    kind: parallel
    credit: Nadejde et al. 2022
    licence: CDLA-Sharing-1.0
    parts:
      train:
        - - cocoa-mt/formality-control.train.telephony.en-hi.en
          - cocoa-mt/formality-control.train.telephony.en-hi.formal.hi
        - - cocoa-mt/formality-control.train.topical-chat.en-hi.en
          - cocoa-mt/formality-control.train.topical-chat.en-hi.informal.hi
        - - cocoa-mt/formality-control.test.en-hi.en
          - cocoa-mt/formality-control.test.en-hi.formal.hi
  ntrex:
    kind: parallel
    credit: Federmann, Kocmi and Xin 2022
    licence: CC BY-SA 4.0
    parts:
      train:
        - - ntrex/newstest2019-src.eng.txt
          - ntrex/newstest2019-ref.hin.txt
  tico-19:
    kind: parallel
    credit: Anastasopoulos et al. 2020
    licence: CC0 1.0
    parts:
      train:
        - [tico-19/all.en-hi.tmx]
  mt-geneval:
    kind: parallel
    credit: Currey et al. 2022
    licence: CC BY-SA 3.0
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
    optional: [test]
    parts:
      train:
        - [dakshina/hi.translit.sampled.train.tsv]
      validation:
        - [dakshina/hi.translit.sampled.dev.tsv]
      test:
        - [dakshina/hi.translit.sampled.test.tsv]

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
