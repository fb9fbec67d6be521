"""Spell Malayalam words in Latin letters the way people type them.

People write a long a once (ഞാൻ "njan"), shorten doubled digraphs (പറഞ്ഞു "paranju") and
spell out the half vowel that ends many words (എന്ന് "ennu").
"""

import re
import unicodedata

from comix_pl.text.romanizing.scripts import ZERO_WIDTH, Script, Speller, table

_VIRAMA = "\u0d4d"
# A chillu is a consonant without even a half vowel. Older text builds it with a joiner.
_CHILLUS = table("ണ:ൺ ന:ൻ ര:ർ റ:ർ ല:ൽ ള:ൾ ക:ൿ")
_JOINED_CHILLU = re.compile(f"([{''.join(_CHILLUS)}]){_VIRAMA}\u200d")
_INVISIBLE = str.maketrans("", "", ZERO_WIDTH)
# Sequences that look alike, with the form that is kept.
_VARIANTS = table("ൌ:ൗ െെ:ൈ ൻ്റ:ന്റ ൻറ:ന്റ ു്:് ഻:് ഼:് ൎ:ർ")
_SYMBOLS = table(
    """
    ൦:0 ൧:1 ൨:2 ൩:3 ൪:4 ൫:5 ൬:6 ൭:7 ൮:8 ൯:9 ൰:pathu ൱:nooru ൲:aayiram ൏:para ൹:nu
    ൳:1/4 ൴:1/2 ൵:3/4 ൶:1/16 ൷:1/8 ൸:3/16 ൘:1/160 ൙:1/40 ൚:3/80 ൛:1/20 ൜:1/10 ൝:3/20 ൞:1/5
    """
)

# A capital is a sound that the habits still have to settle.
_CONSONANTS = table(
    """
    ക:k ഖ:kh ഗ:g ഘ:gh ങ:G ച:ch ഛ:chh ജ:j ഝ:jh ഞ:J ട:T ഠ:t ഡ:d ഢ:dh ണ:n
    ത:th ഥ:th ദ:d ധ:dh ന:n ഩ:n പ:p ഫ:f ബ:b ഭ:bh മ:m യ:y ര:r റ:R ഺ:t
    ല:l ള:l ഴ:zh വ:v ശ:sh ഷ:sh സ:s ഹ:h
    """
)
_VOWEL_SIGNS = table("ാ:a ി:i ീ:ee ു:u ൂ:oo ൃ:ri ൄ:ri ൢ:li ൣ:li െ:e േ:e ൈ:ai ൊ:o ോ:o ൗ:au")
_OTHERS = table(
    """
    അ:a ആ:aa ഇ:i ഈ:ee ൟ:ee ഉ:u ഊ:oo ഋ:ri ൠ:ri ഌ:li ൡ:li എ:e ഏ:e ഐ:ai ഒ:o ഓ:o ഔ:au
    ൺ:n ൻ:n ർ:r ൽ:l ൾ:l ൿ:k ൔ:m ൕ:y ൖ:zh ം:M ഀ:M ഄ:M ഁ:M ഃ:h
    """
)

_VOWEL = "[aeiou]"
_HABITS = [
    # Doubled digraphs are typed once.
    (r"(ch|th|sh|G|J)\1", r"\1"),
    ("ddh", "dh"),
    # Clusters that are not typed as the sum of their parts.
    ("Gk", "nk"),
    ("Jch", "nch"),
    ("jJ", "jn"),
    ("sRR", "st"),
    ("nRR|nR", "nt"),
    ("RR|TT", "tt"),
    ("mp", "mb"),
    ("zhs", "rs"),
    ("(?<=[sh])(?<!zh)v", "w"),
    ("M(?=g)", "n"),
    (f"(?<=[aeioun])T(?={_VOWEL})", "d"),
    ("G", "ng"),
    ("J", "nj"),
]
_SPELLER = Speller(_CONSONANTS, _VOWEL_SIGNS, _VIRAMA, _OTHERS, _HABITS)

# The half vowel is not typed after y, nor after the consonants that end only English loans.
_HALF_VOWEL = re.compile(f"(?:(?<=[{''.join(_CONSONANTS)}])(?<![യഗജഡഫബഷസ])|(?<=സ്സ)){_VIRAMA}$")


def _normalize(word: str) -> str:
    word = _JOINED_CHILLU.sub(lambda chillu: _CHILLUS[chillu[1]], word)
    word = unicodedata.normalize("NFD", word.translate(_INVISIBLE))
    for variant, kept in _VARIANTS.items():
        word = word.replace(variant, kept)
    return word


def _spell(word: str) -> str:
    return _SPELLER(_HALF_VOWEL.sub("ു", word))


MALAYALAM = Script(
    characters=r"\u0d00-\u0d7f", symbols=str.maketrans(_SYMBOLS), normalize=_normalize, spell=_spell
)
