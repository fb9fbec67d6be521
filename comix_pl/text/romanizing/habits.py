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
UNITS = 10  # of a weight, in one of log-odds
RULES_LEAD = 30  # what the rules' own spelling starts with
_MOST_CONSONANTS = 3  # of an onset that may change
_ENGLISH_LEAD, _ENGLISH_LETTERS, _BEAM = 70, 5, 200
# Letters and clusters that are far commoner in loanwords than in Hindi's own.
_FOREIGN = re.compile("[टडॉऑ](?!\u093c)|शन|ंग$|[^षक]्[लस]|क्स|[फबगक]्र|^स्[कपमन]|[लनर]्[^य]$")
_FOREIGN_SHORT = re.compile("[ॉऑ]|[टड]्|्[टड]|[टड]$")
_SHORT = 9  # parts, or three syllables
Weights = Mapping[str, Mapping[str, float]]  # by feature, and then by spelling

_VOWELS = table(
    """
    ə:,a,e,u,o,i,ou A:a,aa,ar,o,er,,u i:i,e,y,ee,a I:i,ee,y,e,ea,ie u:u,oo U:u,oo,o,ew,ue
    e:e,a,ay,ai,ey,ea ai:ai,a,e,ei o:o,oa,ow,a au:au,o,ou,ow ri:ri,ru,r,i
    """
)
# For each consonant of an onset, and then for some whole onsets.
_CONSONANTS = table(
    """
    k:c,ck,q,ch,cc s:c,ss j:z,g,s,dg z:j,s f:ph,ff v:w,u w:v,u l:ll t:tt d:r,dd y:i,e p:pp m:mm
    n:nn r:rr g:gg sh:s,ti,si,ssi,ci ch:c,t,tch chh:ch dh:rh
    """
)
_ONSETS = table("ks:x cch:chch,chchh,cchh,ch,chh ng:n gy:jn")
_CONSONANT = re.compile("chh|.h?")


def _others(listed: Mapping[str, str], key: str) -> list[str]:
    return listed[key].split(",") if key in listed else []


def choices(parts: Sequence[tuple[str, str]], place: int) -> list[str]:
    """The spellings of one of a word's parts, with the rules' own first."""
    written, spelled = parts[place]
    if len(parts) <= _SHORT and place % 3 == 1 and spelled in ("", "aa"):
        others = ["e"] * (place == len(parts) - 2)  # Dakshina has kapade and kam; chat has not
    elif place % 3 == 1:
        others = _others(_VOWELS, written) if written else ["", "e"]
    elif place % 3 == 2:
        others = ["", "n", "m", "h"] if written else []
    else:
        consonants = _CONSONANT.findall(spelled)[:_MOST_CONSONANTS]
        ways = product(*([own, *_others(_CONSONANTS, own)] for own in consonants))
        rest = spelled.removeprefix("".join(consonants))
        others = [*("".join(way) + rest for way in ways), *_others(_ONSETS, spelled)]
        others += ["y"] if not written else []
        others += [spelled[:-1]] if spelled[1:] and spelled.endswith("y") else []
    return list(dict.fromkeys([spelled, *others]))


def features(parts: Sequence[tuple[str, str]], place: int) -> list[str]:
    """The part, with each of several stretches of the parts around it."""
    written = [own for own, _ in parts]
    before = ["^", *filter(None, written[:place])]
    after = [*filter(None, written[place + 1 :]), "$"]
    own = "{}{}/{}".format(place % 3, *parts[place])
    reaches = (0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (0, 3), (3, 0), (1, 2), (2, 1), (2, 2)
    around = [
        f"{''.join(before[len(before) - min(left, len(before)) :])}[{own}]{''.join(after[:right])}"
        for left, right in reaches
    ]
    # Some letters mark a loanword from English, and others one from Sanskrit.
    whole = "".join(written)
    marks = "".join(mark for mark in "टडषणृधभ" if mark in whole)
    size = f"{min(place // 3, 2)}of{min(len(parts) // 3, 5)}"
    return [
        *dict.fromkeys(around),
        f"[{own}] {size}",
        f"[{own}] {marks}",
        f"[{own}] ..{whole[-2:]}",
    ]


def scores(spellings: Sequence[str], seen: Sequence[str], weights: Weights) -> list[float]:
    found = [weights[feature] for feature in seen if feature in weights]
    return [
        RULES_LEAD * (not rank) + sum(own.get(spelling, 0) for own in found)
        for rank, spelling in enumerate(spellings)
    ]


def spell(word: str, weights: Weights | None = None) -> str:
    """For a normalized word."""
    by_rule, parts = RULES.spell(word), parts_of(word)
    # Most common words are this short and plain, and the rules were fitted to them by hand.
    if (len(parts) < _SHORT and not _FOREIGN_SHORT.search(word)) or word in RULES.irregular:
        return by_rule
    ways = [(0.0, "")]  # how far each is behind the best, and its spelling so far
    for place in range(len(parts)):
        spellings = choices(parts, place)
        seen = features(parts, place) if spellings[1:] else []
        own = scores(spellings, seen, weights or _shipped())
        steps = [(max(own) - score, text) for score, text in zip(own, spellings, strict=True)]
        longer = ((lag + more, start + text) for lag, start in ways for more, text in steps)
        ways = sorted(way for way in longer if way[0] <= _ENGLISH_LEAD)[:_BEAM]
    english = (text for _, text in ways if len(text) >= _ENGLISH_LETTERS and _is_english(text))
    return next(english if _FOREIGN.search(word) else iter(()), ways[0][1]) or by_rule


def _is_english(word: str) -> bool:
    from lemminflect import getAllLemmas

    return bool(getAllLemmas(word))


@cache
def _shipped() -> Weights:
    weights: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for line in TABLE.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            feature, spelling, weight = line.split("\t")
            weights[feature][spelling] = int(weight)
    return dict(weights)


HINDI = replace(RULES, spell=spell)
