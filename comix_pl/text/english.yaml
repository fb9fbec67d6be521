# What `meaning.py` knows of English. `negation` is as in a pair's file: see docs/guides/pairs.md.
negation:
  words: [not, "no", never, cannot, nothing, nobody, none, nowhere, neither, nor, without, unable,
          "\\w+n['’]t", "(?:do|does|did|is|are|was|were|has|have|had|could|would|should|ca|wo)nt"]
  implied: [unless, until, till, yet, "fail\\w*", "avoid\\w*", "lack\\w*", "refus\\w+", "den(?:y|ie[sd])", "declin\\w+",
            "refrain\\w*", "forbid\\w*", "prohibit\\w*", "stop\\w*", "forg[eo]t\\w*", "hate[sd]?", missing, missed, hardly, barely, rarely, seldom, nope, nah, dunno, idk,
            "un(?!der|i|cle|lock|pack|load|install|subscribe)\\w{3,}", "non-\\w+", "dis(?:like|agree|honest|satisf)\\w*",
            "i(?:nvalid|ncorrect|ncomplete|nactive|nsufficient|neligible|mpossible|llegal)", "(?:use|worth|hope|end)less",
            "out of (?:stock|order|service)"]
  either: ["(?<=(?:(?:do|must|should) not|don['’]?t|never)\\b[^.?!]*)or"]
  idle: [not only, "or not(?= ?(?:[,.?!]|$))", "no (?:later|matter)", "no\\.? ?(?=\\d)", "(?:phone|mobile|account|flat|room|seat|tracking) no",
         "^no(?= (?:i|we|you|he|she|it|they|please|but|not)\\b)", "(?<=, )\\w+n['’]t \\w+(?= ?\\?)"]
  insert: [not, do not, does not, did not, "no"]

# These carry grammar. A translation need have no word for them.
function_words: >
  a an the this that these those some any each every all both either such own other another
  i me my mine myself we us our ours ourselves you your yours yourself yourselves u ur he him his himself
  she her hers herself it its itself they them their theirs themselves one ones
  someone anyone everyone somebody anybody everybody something anything everything anywhere somewhere
  who whom whose which what when how whether whatever whenever wherever whoever however
  am is are was were be been being do does did done doing have has had having get gets got getting gotten
  will would shall should can could may might must ought let lets make makes made making going gonna wanna
  of to in on at by for with from as into onto upon about over under up down out off through via per than
  across along around among against toward towards within during since while due
  despite according unless until till im ive hes shes thats whats theres
  and or but if so because though although then else too also just even still already ever very quite really
  there here more most much many less least lot lots well like kindly please sure longer anymore
  hi hello hey dear oh ah ok okay yeah yes yep hmm haha lol wow mr mrs ms dr rs pm
