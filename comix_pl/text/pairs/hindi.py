"""Hindi takes an English verb with a light verb, which carries the inflection: buy karunga.

This module is a `text.mixing.grammar.Grammar`.
"""

from collections.abc import Iterable, Sequence

# The form of karna for each ending, as our romanizer spells them.
_FORMS = {
    "": "kar",
    **{ending: f"kar{ending}" for ending in ("ta", "ti", "te", "tin", "na", "ni", "ne")},
    **{ending: f"kar{ending}" for ending in ("o", "oge", "ogi", "un", "unga", "ungi")},
    **{glide + e: f"kar{e}" for glide in ("", "y") for e in ("ega", "egi", "enge", "engi", "en")},
    **dict.fromkeys(("oon",), "karun"),
    **dict.fromkeys(("ein", "yein"), "karen"),
    **dict.fromkeys(("kar", "ke"), "karke"),
    **dict.fromkeys(("iye", "ie", "iyega"), "kijiye"),
    **dict.fromkeys(("a", "ya"), "kiya"),
    **dict.fromkeys(("i", "yi", "ee"), "ki"),
    **dict.fromkeys(("e", "ye"), "kiye"),
    **dict.fromkeys(("in", "yin"), "kin"),
}


def _paradigms(*stems: str) -> frozenset[str]:
    return frozenset(stem + ending for stem in stems for ending in _FORMS)


_TO_BE = {"hai", "hain", "hoon", "hun", "tha", "thi", "the", "thin"}
_GONE = {"gaya", "gai", "gayi", "gaye", "gain", "gayin"}
_BECAME = {"hua", "hui", "hue", "huye", "huin", "hon", "hoga", "hogi", "hoge", "honge", "hongi"}
_GIVE_TAKE = _paradigms("d", "de", "di", "dij", "l", "le", "li", "lij")
# What makes a verb of a noun or adjective: koshish karna, khush hona. Some write karana.
VERBALIZERS = _paradigms("kar", "kara", "ho") | frozenset(_FORMS.values()) | _BECAME
# These carry grammar more than meaning, and people leave them in Hindi.
LIGHT = VERBALIZERS | _TO_BE | _GONE | _GIVE_TAKE | _paradigms("ja", "aa", "lag", "rah", "sak")
_AFTER_A_STEM = _GIVE_TAKE | _paradigms("rah", "sak", "chuk", "pa", "pad", "dal", "kar", "ja")
_AFTER_A_PERFECT = _TO_BE | _GONE | _BECAME | _paradigms("ja")
_PARTICLES = ("nahi", "nahin", "na", "mat", "bhi", "hi", "to")


class LightVerbs:
    """Built from a corpus's verbs, which tell where a stem ends: suna is sun-a, not su-na."""

    def __init__(self, verbs: Iterable[str]) -> None:
        self._verbs = {verb.lower() for verb in verbs}

    def __call__(self, words: Sequence[str], place: int) -> str | None:
        """The form of karna that is inflected as this verb is; None if there is no telling."""
        word, after = words[place].lower(), following(words, place)
        endings = [ending for ending in _FORMS if word.endswith(ending) and word != ending]
        if after not in _AFTER_A_STEM | _GONE:
            endings.remove("")
        if not endings:
            return None
        form = _FORMS[max(endings, key=lambda e: (self._forms(word.removesuffix(e)), len(e)))]
        if form == "kiye" and after not in _AFTER_A_PERFECT and "ne" not in _agents(words):
            return "kare"  # the subjunctive looks like the perfect plural
        return form

    def _forms(self, stem: str) -> int:
        return sum(stem + ending in self._verbs for ending in _FORMS)


def following(words: Sequence[str], place: int) -> str:
    """The next word, passing over negation and particles."""
    rest = (word.lower() for word in words[place + 1 :])
    return next((word for word in rest if word not in _PARTICLES), "")


def _agents(words: Sequence[str]) -> set[str]:
    """Has "ne" if a word marks the agent of a perfect, alone or on a pronoun."""
    pronouns = ("main", "ham", "hum", "tu", "tum", "aap", "us", "is", "unhon", "unho", "kis")
    return {
        "ne" if word in {f"{p}ne" for p in pronouns} else word for word in map(str.lower, words)
    }


def is_verbalized(words: Sequence[str], place: int) -> bool:
    return following(words, place) in VERBALIZERS


inflector = LightVerbs
FORMS = frozenset({*_FORMS.values(), "kare"})
