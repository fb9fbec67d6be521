"""Spell Tamil words in Latin letters the way people type them.

The script has one letter for a hard sound and its soft partner, and people type the one that
they hear: படம் is "padam" and ரொம்ப is "romba", but பாட்டு is "paattu".
"""

import unicodedata

from comix_pl.text.romanizing.scripts import ZERO_WIDTH, Script, Speller, table

_VIRAMA = "\u0bcd"
_INVISIBLE = str.maketrans("", "", ZERO_WIDTH)
_SYMBOLS = table(
    """
    ௦:0 ௧:1 ௨:2 ௩:3 ௪:4 ௫:5 ௬:6 ௭:7 ௮:8 ௯:9 ௰:pathu ௱:nooru ௲:aayiram
    ௳:naal ௴:maatham ௵:varudam ௶:patru ௷:varavu ௸:merpadi ௹:roobaai ௺:en
    """
)

# A capital is a sound that the habits still have to settle. The second row is Grantha.
_CONSONANTS = table(
    """
    க:k ங:G ச:C ஞ:J ட:T ண:n த:D ந:n ன:n ப:p ம:m ய:y ர:r ற:R ல:l ள:l ழ:zh வ:v
    ஜ:j ஶ:sh ஷ:sh ஸ:s ஹ:h
    """
)
_VOWEL_SIGNS = table("ா:aa ி:i ீ:ee ு:u ூ:oo ெ:e ே:e ை:ai ொ:o ோ:o ௌ:au ௗ:au")
_OTHERS = table("அ:a ஆ:aa இ:i ஈ:ee உ:u ஊ:oo எ:e ஏ:e ஐ:ai ஒ:o ஓ:o ஔ:au ஃ:H ஂ:m ௐ:om")

_VOWEL = "[aeiou]"
_HABITS = [
    # The aytham makes foreign sounds of two letters.
    ("Hp", "f"),
    ("Hj", "z"),
    # The honorific has a spelling of its own.
    ("^sh?ree", "sri"),
    # Doubled stops stay hard.
    ("CC", "ch"),
    ("TC", "tch"),
    ("TT", "tt"),
    ("DD", "thth"),
    ("RR", "tr"),
    # A stop is soft after a nasal.
    ("Gk|GG|G", "ng"),
    ("JC|JJ", "nj"),
    ("nR", "ndr"),
    ("mp", "mb"),
    # Two of them are soft before a vowel too, unless a hard sound comes first.
    (f"(?<![^aeioun])T(?={_VOWEL})", "d"),
    (f"(?<=[aeiounmlry])k(?={_VOWEL})", "g"),
    # What is left has one spelling, or nearly so.
    ("(?<=[rR])C|C$", "ch"),
    ("C", "s"),
    ("D", "th"),
    ("^J", "gn"),
    ("J", "nj"),
    (f"(?:(?<=aa)|(?<=[eo]))y(?!{_VOWEL}|y)", "i"),
]


def _normalize(word: str) -> str:
    return unicodedata.normalize("NFD", word.translate(_INVISIBLE))


TAMIL = Script(
    characters=r"\u0b80-\u0bff",
    symbols=str.maketrans(_SYMBOLS),
    normalize=_normalize,
    spell=Speller(_CONSONANTS, _VOWEL_SIGNS, _VIRAMA, _OTHERS, _HABITS),
)
