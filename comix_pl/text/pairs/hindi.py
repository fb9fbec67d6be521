"""Hindi takes an English verb with a light verb, which carries the inflection: buy karunga.

This module is a `text.mixing.grammar.Grammar`.
"""

from collections.abc import Iterable, Sequence

# The form of karna for each ending, as our romanizer spells them.
_KARNA_BY_ENDING = {
    "": "kar",
    **{ending: f"kar{ending}" for ending in ("ta", "ti", "te", "tin", "na", "ni", "ne")},
    **{ending: f"kar{ending}" for ending in ("o", "oge", "ogi", "un", "unga", "ungi")},
    **{
        glide + ending: f"kar{ending}"
        for glide in ("", "y")
        for ending in ("ega", "egi", "enge", "engi", "en")
    },
    "oon": "karun",
    **dict.fromkeys(("ein", "yein"), "karen"),
    **dict.fromkeys(("kar", "ke"), "karke"),
    **dict.fromkeys(("iye", "ie", "iyega"), "kijiye"),
    **dict.fromkeys(("a", "ya"), "kiya"),
    **dict.fromkeys(("i", "yi", "ee"), "ki"),
    **dict.fromkeys(("e", "ye"), "kiye"),
    **dict.fromkeys(("in", "yin"), "kin"),
}
FORMS = frozenset({*_KARNA_BY_ENDING.values(), "kare"})


def _paradigms(*stems: str) -> frozenset[str]:
    """Every stem with every ending."""
    return frozenset(stem + ending for stem in stems for ending in _KARNA_BY_ENDING)


_TO_BE = {"hai", "hain", "hoon", "hun", "tha", "thi", "the", "thin"}
_GONE = {"gaya", "gai", "gayi", "gaye", "gain", "gayin"}
_BECAME = {"hua", "hui", "hue", "huye", "huin", "hon", "hoga", "hogi", "hoge", "honge", "hongi"}
_GIVE_TAKE = _paradigms("d", "de", "di", "dij", "l", "le", "li", "lij")
# These make a verb of a noun or adjective: koshish karna, khush hona. People also write karana.
VERBALIZERS = _paradigms("kar", "kara", "ho") | frozenset(_KARNA_BY_ENDING.values()) | _BECAME
# These carry grammar more than meaning, and people leave them in Hindi.
LIGHT = VERBALIZERS | _TO_BE | _GONE | _GIVE_TAKE | _paradigms("ja", "aa", "lag", "rah", "sak")
_AFTER_A_STEM = _GIVE_TAKE | _paradigms("rah", "sak", "chuk", "pa", "pad", "dal", "kar", "ja")
_AFTER_A_PERFECT = _TO_BE | _GONE | _BECAME | _paradigms("ja")
_PARTICLES = ("nahi", "nahin", "na", "mat", "bhi", "hi", "to")
# The agent of a perfect is marked by "ne", alone or on a pronoun.
_PRONOUNS = ("main", "ham", "hum", "tu", "tum", "aap", "us", "is", "unhon", "unho", "kis")
_AGENT_MARKERS = {"ne", *(f"{pronoun}ne" for pronoun in _PRONOUNS)}


class LightVerbs:
    """Finds the form of karna that is inflected like a given verb.

    Args:
        verbs: A corpus's verbs, which tell where a stem ends: suna is sun-a, not su-na.
    """

    def __init__(self, verbs: Iterable[str]) -> None:
        self._verbs = {verb.lower() for verb in verbs}

    def __call__(self, words: Sequence[str], place: int) -> str | None:
        """The form of karna for the verb at `place`; None if there is no telling."""
        verb = words[place].lower()
        next_word = _next_word(words, place)
        endings = [
            ending for ending in _KARNA_BY_ENDING if verb.endswith(ending) and verb != ending
        ]
        if next_word not in _AFTER_A_STEM | _GONE:  # then the verb is no bare stem
            endings.remove("")
        if not endings:
            return None

        def evidence(ending: str) -> tuple[int, int]:
            return self._count_forms(verb.removesuffix(ending)), len(ending)

        form = _KARNA_BY_ENDING[max(endings, key=evidence)]
        if form == "kiye" and next_word not in _AFTER_A_PERFECT and not _has_agent(words):
            return "kare"  # the subjunctive looks like the perfect plural
        return form

    def _count_forms(self, stem: str) -> int:
        """With how many endings the corpus has this stem."""
        return sum(stem + ending in self._verbs for ending in _KARNA_BY_ENDING)


inflector = LightVerbs  # its name in a `Grammar`


def is_verbalized(words: Sequence[str], place: int) -> bool:
    """Whether a light verb already follows the word at `place`."""
    return _next_word(words, place) in VERBALIZERS


def _next_word(words: Sequence[str], place: int) -> str:
    """The word after `place`, passing over negation and particles; empty if there is none."""
    rest = (word.lower() for word in words[place + 1 :])
    return next((word for word in rest if word not in _PARTICLES), "")


def _has_agent(words: Sequence[str]) -> bool:
    return any(word.lower() in _AGENT_MARKERS for word in words)
