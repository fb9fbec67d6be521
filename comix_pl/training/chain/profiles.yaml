# What a profile sets for the whole chain. Each stage has its own YAML per profile.
# `for` holds settings for a sort of model (generation, encoder), a task, a pair, or a task with
# a pair or a direction.
# `sets` replaces public sets that the pair's own file names, and `pairs` fills in their names.
# `open_sets` replaces them again for a user's own data, with sets that allow commercial use.
# `plain_backbone` is for chains that need no masked-language-model head.
sample:
  note: a smoke check, with small budgets and the backbone cut to 3 layers a stack; see PROFILE=cpu
  for:
    generation:
      backbone: facebook/bart-base
      backbone_options: {encoder_layers: 3, decoder_layers: 3}
    encoder:
      backbone: distilbert/distilbert-base-multilingual-cased
      backbone_options: {encoder_layers: 3}
      chain: finetune
    nli: {chain: "intermediate,finetune"}
    qa: {chain: "intermediate,finetune"}
    hi-en:
      sets:
        tasks:
          {translation: sample, summarization: sample, classification: sample, sentiment: sample,
           ner: sample, pos: sample, lid: sample, nli: sample, qa: sample}
        to_english: null
        parallel: [sample]
        shared: [sample]
        lexicon: null
        languages: sample
        english: {nli: [sample-en], qa: [sample-en], sentiment: [sample-en]}
        matrix: {nli: [sample-hi], qa: [sample-hi], sentiment: [sample-hi]}

cpu:
  note: a real model, on a budget that suits a CPU
  for:
    generation: {backbone: facebook/bart-base}
    summarization: {chain: finetune}
    translation: {chain: "mt,finetune", backbone_options: {whole_words: true}}
    translation hi-en:
      sets: {parallel: [tatoeba, cocoa-mt, ted2020, chat-en-hi]}
      open_sets:
        parallel: [everyday-hi, tatoeba-challenge-hi, cocoa-mt, massive-hi, dstc2-mixed, android-settings,
                   android-wikipedia]
    encoder: {backbone: distilbert/distilbert-base-multilingual-cased, chain: finetune}
    sentiment:
      plain_backbone: &minilm sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
      chain: "distill,finetune"
    nli: {plain_backbone: *minilm}
    qa: {plain_backbone: *minilm}

paper:
  note: the settings of the two papers, for a GPU
  sets:
    english: &english
      nli: ["hf:nyu-mll/multi_nli"]
      qa: ["hf:rajpurkar/squad"]
      sentiment: ["hf:cardiffnlp/tweet_eval:sentiment"]
    matrix: {}
    translator: facebook/m2m100_418M
  for:
    # CoMix's best translation and summarization models have no WSG.
    generation: {backbone: ai4bharat/IndicBART, chain: "dkga,finetune,phonetic,finetune", pairs: 1000000}
    translation: {chain: "dkga,finetune,selftrain,phonetic,finetune"}
    encoder: {pairs: 100000}
    ner: {backbone: ai4bharat/indic-bert, chain: "phonetic,finetune"}
    sentiment: {backbone: google-bert/bert-base-multilingual-cased, chain: "multitask,finetune"}
    nli: {backbone: google-bert/bert-base-multilingual-cased, chain: "multitask,finetune"}
    qa: {backbone: FacebookAI/xlm-roberta-base, chain: "multitask,finetune"}
    hi-en:
      sets:
        parallel: ["hf:ai4bharat/samanantar:hi:train[:{pairs}]"]
        matrix: {nli: ["hf:facebook/xnli:hi"]}
    ner hi-en: {sets: {tasks: {ner: ner-precog, pos: gluecos-pos-hi-ud, lid: gluecos-lid-hi}}}
    ta-en:
      sets:
        parallel: ["hf:ai4bharat/samanantar:ta:train[:{pairs}]"]
        english: &with_sst {<<: *english, sentiment: ["hf:stanfordnlp/sst2"]}
    ml-en:
      sets:
        parallel: ["hf:ai4bharat/samanantar:ml:train[:{pairs}]"]
        english: *with_sst
