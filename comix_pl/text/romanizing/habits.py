"""Correct the rules for Hindi where people's habits differ: सिस्टम is typed system, not sistam.

Each part of a syllable has a few spellings, which a log-linear model scores by the letters around
it. A loanword takes any English word that scores nearly as well as the best spelling.
The weights, `habits.tsv`, are learned from the training part of Dakshina (Roark et al.
2020), and are under its licence, CC BY-SA 4.0. `python -m benchmarks.habits` writes them.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import product

from comix_pl.text.romanizing.devanagari import RULES, parts_of
from comix_pl.text.romanizing.scripts import table

TABLE = files(__package__) / "habits.tsv"
UNITS = 10  # a weight of this much is a log-odds of 1
RULES_LEAD = 30  # the score that the rules' spelling of a part starts with
_MOST_CONSONANTS = 3  # of an onset that may change
_ENGLISH_LEAD = 70  # how far an English word may score below the best spelling, and still be taken
_ENGLISH_LETTERS = 5  # the fewest letters that such a word must have
_BEAM = 200  # how many partial spellings are kept
# Letters and clusters that are far commoner in loanwords than in native words.
_FOREIGN = re.compile("[टडॉऑ](?!\u093c)|शन|ंग$|[^षक]्[लस]|क्स|[फबगक]्र|^स्[कपमन]|[लनर]्[^य]$")
# The surest of such signs, without which a short word is left to the rules.
_FOREIGN_SHORT = re.compile("[ॉऑ]|[टड]्|्[टड]|[टड]$")
# Each of these letters marks a loanword, either from English or from Sanskrit.
_LOAN_LETTERS = "टडषणृधभ"
# A syllable has three parts, in this order.
_ONSET, _VOWEL, _CODA = range(3)
_SYLLABLE_PARTS = 3
_SHORT_WORD = 3 * _SYLLABLE_PARTS
# How many written parts before a part, and how many after it, each of its features has.
_REACHES = (0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (0, 3), (3, 0), (1, 2), (2, 1), (2, 2)
Weights = Mapping[str, Mapping[str, float]]  # by feature, and then by spelling

# The other spellings that a vowel may have, separated by commas.
_VOWELS = table(
    """
    ə:,a,e,u,o,i,ou A:a,aa,ar,o,er,,u i:i,e,y,ee,a I:i,ee,y,e,ea,ie u:u,oo U:u,oo,o,ew,ue
    e:e,a,ay,ai,ey,ea ai:ai,a,e,ei o:o,oa,ow,a au:au,o,ou,ow ri:ri,ru,r,i
    """
)
# The same for each consonant of an onset, and then for a few whole onsets.
_CONSONANTS = table(
    """
    k:c,ck,q,ch,cc s:c,ss j:z,g,s,dg z:j,s f:ph,ff v:w,u w:v,u l:ll t:tt d:r,dd y:i,e p:pp m:mm
    n:nn r:rr g:gg sh:s,ti,si,ssi,ci ch:c,t,tch chh:ch dh:rh
    """
)
_ONSETS = table("ks:x cch:chch,chchh,cchh,ch,chh ng:n gy:jn")
_CONSONANT = re.compile("chh|.h?")


def spell(word: str, weights: Weights | None = None) -> str:
    """Spell a Hindi word as people would type it.

    Args:
        word: A word in Devanagari, after `RULES.normalize`.
        weights: The model's weights, if not those of `habits.tsv`.
    """
    by_rule = RULES.spell(word)
    parts = parts_of(word)
    # Most common words are this short and plain, and the rules were written to fit them.
    is_short_and_plain = len(parts) < _SHORT_WORD and not _FOREIGN_SHORT.search(word)
    if is_short_and_plain or word in RULES.irregular:
        return by_rule
    spellings = _likely_spellings(parts, weights)
    if _FOREIGN.search(word):
        for spelling in spellings:
            if len(spelling) >= _ENGLISH_LETTERS and _is_english(spelling):
                return spelling
    return spellings[0] or by_rule


def _likely_spellings(parts: Sequence[tuple[str, str]], weights: Weights | None) -> list[str]:
    """A word's spellings within `_ENGLISH_LEAD` of the best, best first, by beam search."""
    beam = [(0.0, "")]  # how far each spelling so far is behind the best, and its letters
    for place in range(len(parts)):
        spellings = choices(parts, place)
        part_features = features(parts, place) if len(spellings) > 1 else []
        scores = _score_choices(spellings, part_features, weights or _shipped_weights())
        best = max(scores)
        extended = [
            (lag + (best - score), letters + spelling)
            for lag, letters in beam
            for score, spelling in zip(scores, spellings, strict=True)
        ]
        beam = sorted((lag, letters) for lag, letters in extended if lag <= _ENGLISH_LEAD)[:_BEAM]
    return [letters for _, letters in beam]


def choices(parts: Sequence[tuple[str, str]], place: int) -> list[str]:
    """The spellings that the part at `place` may have, with the rules' spelling first.

    Args:
        parts: A word, as `parts_of` cuts it.
        place: An index into `parts`.
    """
    written, spelled = parts[place]
    kind = place % _SYLLABLE_PARTS
    if kind == _ONSET:
        others = _onset_spellings(written, spelled)
    elif kind == _CODA:
        others = ["", "n", "m", "h"] if written else []
    elif len(parts) <= _SHORT_WORD and spelled in ("", "aa"):
        # Dakshina has kapade and kam, but chat has not. So only a last vowel may change.
        is_last_vowel = place == len(parts) - 2
        others = ["e"] if is_last_vowel else []
    else:
        others = _alternatives(_VOWELS, written) if written else ["", "e"]
    return list(dict.fromkeys([spelled, *others]))


def _onset_spellings(written: str, spelled: str) -> list[str]:
    """The spellings that an onset may have, given how it is written and how the rules spell it."""
    consonants = _CONSONANT.findall(spelled)[:_MOST_CONSONANTS]
    rest = spelled.removeprefix("".join(consonants))
    options = [[consonant, *_alternatives(_CONSONANTS, consonant)] for consonant in consonants]
    spellings = ["".join(combination) + rest for combination in product(*options)]
    spellings += _alternatives(_ONSETS, spelled)
    if not written:
        spellings.append("y")
    if len(spelled) > 1 and spelled.endswith("y"):
        spellings.append(spelled[:-1])
    return spellings


def _alternatives(listed: Mapping[str, str], key: str) -> list[str]:
    return listed[key].split(",") if key in listed else []


def features(parts: Sequence[tuple[str, str]], place: int) -> list[str]:
    """The names of the features of the part at `place`, as `habits.tsv` has them.

    Each has the part itself in brackets, with a stretch of the parts around it, or with a fact
    about the whole word. The arguments are as for `choices`.
    """
    written = [letters for letters, _ in parts]
    before = ["^", *filter(None, written[:place])]
    after = [*filter(None, written[place + 1 :]), "$"]
    syllable, kind = divmod(place, _SYLLABLE_PARTS)
    part = "[{}{}/{}]".format(kind, *parts[place])
    stretches = []
    for left, right in _REACHES:
        start = max(len(before) - left, 0)
        stretches.append("".join([*before[start:], part, *after[:right]]))

    word = "".join(written)
    loan_letters = "".join(letter for letter in _LOAN_LETTERS if letter in word)
    position = f"{min(syllable, 2)}of{min(len(parts) // _SYLLABLE_PARTS, 5)}"
    return [
        *dict.fromkeys(stretches),
        f"{part} {position}",
        f"{part} {loan_letters}",
        f"{part} ..{word[-2:]}",
    ]


def _score_choices(
    spellings: Sequence[str], part_features: Sequence[str], weights: Weights
) -> list[float]:
    """Score each of a part's spellings, of which the first is the rules'."""
    rows = [weights[feature] for feature in part_features if feature in weights]
    scores = [sum(row.get(spelling, 0) for row in rows) for spelling in spellings]
    scores[0] += RULES_LEAD
    return scores


def _is_english(word: str) -> bool:
    from lemminflect import getAllLemmas

    return bool(getAllLemmas(word))


@cache
def _shipped_weights() -> Weights:
    weights: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for line in TABLE.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            feature, spelling, weight = line.split("\t")
            weights[feature][spelling] = int(weight)
    return dict(weights)


HINDI = replace(RULES, spell=spell)
