# What a profile sets for the whole chain. Each stage has its own YAML per profile.
sample:
  note: a smoke check, with small budgets and the backbone cut to 3 + 3 layers; see PROFILE=cpu
  backbone: facebook/bart-base
  layers: {encoder_layers: 3, decoder_layers: 3}
  data: sample
  parallel: [sample]

cpu:
  note: public data, about two hours on two cores
  backbone: facebook/bart-base
  data: lince-mt
  parallel: [tatoeba, cocoa-mt]  # conversational, as LinCE is
  lexicon: dakshina-hi
  treebanks: [treebank-hi, treebank-en]

paper:
  note: the settings of CoMix, for a GPU
  backbone: ai4bharat/IndicBART
  data: lince-mt
  parallel: []  # Samanantar, from a folder: PARALLEL=DIR
  lexicon: dakshina-hi
  treebanks: [treebank-hi, treebank-en]
  chain: dkga,finetune,phonetic,finetune  # the paper's best translation model has no WSG
