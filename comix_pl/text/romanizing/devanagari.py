"""Spell Hindi words in Latin letters the way people type them in chats.

A reversible transliteration would write कपड़े as "kapaṛē", which nobody types. These rules
drop the vowels that are not spoken and most marks of vowel length, giving "kapde".

Phonetic codes are made from these spellings, so the rules must never change. `habits.py` improves
on them.
"""

import re
import unicodedata
from dataclasses import dataclass

from comix_pl.text.romanizing.scripts import ZERO_WIDTH, Script, table

# The contents of a character class: every Unicode block that Devanagari text draws on.
_DEVANAGARI = r"\u0900-\u097f\u1cd0-\u1cff\ua8e0-\ua8ff\U00011b00-\U00011b5f"
# Digits and punctuation, for `str.translate`.
_SYMBOLS = str.maketrans("०१२३४५६७८९।॥॰", "0123456789...")

# Frequent words whose usual spelling follows habit rather than any rule.
_IRREGULAR_WORDS = table(
    """
    में:mein मैं:main मैंने:maine नहीं:nahi नही:nahi हूं:hoon हां:haan मां:maa
    यह:yeh वह:woh ये:ye वो:wo वे:ve न:na व:va क्यों:kyun क्यूं:kyun क्योंकि:kyunki
    हमें:hamein तुम्हें:tumhe उन्हें:unhe इन्हें:inhe उन्होंने:unhone इन्होंने:inhone
    कुछ:kuch हम:hum हमने:humne हमसे:humse हमको:humko छह:chhe फिर:phir ॐ:om
    पहला:pehla पहले:pehle पहली:pehli वाला:wala वाले:wale वाली:wali वहां:wahan वही:wahi
    """
)

_NUKTA = "\u093c"
_VIRAMA = "\u094d"
_ANUSVARA = "\u0902"
_CHANDRABINDU = "\u0901"
_VISARGA = "\u0903"
_SCHWA = "ə"

_CONSONANTS = table(
    """
    क:k ख:kh ग:g घ:gh ङ:n च:ch छ:chh ज:j झ:jh ञ:n ट:t ठ:th ड:d ढ:dh ण:n
    त:t थ:th द:d ध:dh न:n प:p फ:f ब:b भ:bh म:m य:y र:r ल:l ळ:l व:v
    श:sh ष:sh स:s ह:h ज़:z
    """
)
# Long vowels are in capitals until their place in the word decides how they are spelled.
_VOWEL_LETTERS = table(
    "अ:a आ:A इ:i ई:I उ:u ऊ:U ऋ:ri ॠ:ri ऌ:li ए:e ऎ:e ऍ:e ॲ:a ऐ:ai ओ:o ऒ:o ऑ:o औ:au"
)
_VOWEL_SIGNS = table("ा:A ि:i ी:I ु:u ू:U ृ:ri ॄ:ri ॢ:li े:e ॆ:e ॅ:e ै:ai ो:o ॊ:o ॉ:o ौ:au")
_VOWELS = _VOWEL_LETTERS | _VOWEL_SIGNS
_DOUBLED = {"A": "aa", "I": "ee", "U": "oo"}

# Clusters that are not typed as the sum of their parts.
_CLUSTERS = table("ज्ञ:gy च्छ:cch च्च:cch")
# Inside a cluster व is heard as "w" (swami), except after r and l (parvat).
_V_AS_GLIDE = re.compile("(?<=[^rl])v")
# A word cannot end on these clusters without a vowel: mitra, satya.
_NEEDS_FINAL_VOWEL = ("्य", "्र", "्व", "्ञ")

_CONSONANT = f"[क-ह]{_NUKTA}?"
_SYLLABLE = re.compile(
    f"(?:(?P<onset>{_CONSONANT}(?:{_VIRAMA}{_CONSONANT})*)"
    f"(?P<sign>[{''.join(_VOWEL_SIGNS)}{_VIRAMA}])?"
    f"|(?P<letter>[{''.join(_VOWEL_LETTERS)}{''.join(_VOWEL_SIGNS)}]))"
    f"(?P<coda>[{_ANUSVARA}{_VISARGA}]*)"
)
_RUN = re.compile(f"[{_DEVANAGARI}]+")
_FOLD = str.maketrans(_CHANDRABINDU, _ANUSVARA, ZERO_WIDTH)


@dataclass
class _Syllable:
    """One written syllable: consonants, a vowel (empty if silent), then a nasal or visarga."""

    onset: str
    vowel: str
    coda: str

    @property
    def has_cluster(self) -> bool:
        return _VIRAMA in self.onset

    @property
    def has_bare_schwa(self) -> bool:
        return self.vowel == _SCHWA and not self.coda


def _normalize(word: str) -> str:
    """Give one form to spellings that differ only in encoding or in the nasal mark chosen."""
    return unicodedata.normalize("NFD", word.translate(_FOLD))


def romanize_hindi(word: str) -> str:
    """Return the chat spelling of a Hindi word; characters of other scripts are kept."""
    spelling = _RUN.sub(lambda run: _romanize_run(run[0]), _normalize(word).translate(_SYMBOLS))
    # A stray mark has no sound, but a word that vanished would shift every word after it.
    return "a" if word and not spelling.strip() else spelling


def _romanize_run(word: str) -> str:
    if word in _IRREGULAR_WORDS:
        return _IRREGULAR_WORDS[word]
    return "".join(spelling for _, spelling in parts_of(word))


def parts_of(word: str) -> list[tuple[str, str]]:
    """Cut a normalized word into three parts for each syllable: its onset, vowel and coda.

    Returns:
        Each part as it is written, and as the rules spell it. Either may be empty.
    """
    syllables = _parse(word)
    written_vowels = [syllable.vowel for syllable in syllables]
    _delete_schwas(syllables)
    parts = []
    for index, syllable in enumerate(syllables):
        parts.append((syllable.onset, _spell_onset(syllables, index)))
        parts.append((written_vowels[index], _spell_vowel(syllables, index)))
        parts.append((syllable.coda, _spell_coda(syllables, index)))
    return parts


def _parse(word: str) -> list[_Syllable]:
    """Split a word into syllables, skipping the signs that have no sound in Hindi."""
    syllables = []
    for match in _SYLLABLE.finditer(word):
        written = match["sign"] or match["letter"]
        vowel = _VOWELS.get(written, "") if written else _SCHWA  # a virama silences it
        syllables.append(_Syllable(match["onset"] or "", vowel, match["coda"][:1]))
    return syllables


def _delete_schwas(syllables: list[_Syllable]) -> None:
    """Silence the inherent vowel at the end of a word and in vowel-consonant-_-consonant-vowel.

    Going from right to left gives समझ "samajh" but समझा "samjha".
    """
    if len(syllables) < 2:
        return
    last = syllables[-1]
    if last.has_bare_schwa and not last.onset.endswith(_NEEDS_FINAL_VOWEL):
        last.vowel = ""
    for index in range(len(syllables) - 2, 0, -1):
        before, syllable, after = syllables[index - 1 : index + 2]
        between_vowels = before.vowel and after.onset and after.vowel
        hard_to_say = syllable.has_cluster or after.has_cluster or syllable.onset == "य"
        # A final short i marks a Sanskrit loan, and those keep their vowels: pragati.
        sanskrit_ending = after is last and after.vowel == "i"
        keeps_vowel = hard_to_say or sanskrit_ending
        if syllable.has_bare_schwa and between_vowels and not keeps_vowel:
            syllable.vowel = ""


def _spell_onset(syllables: list[_Syllable], index: int) -> str:
    """Spell the consonants that open a syllable."""
    syllable = syllables[index]
    if not syllable.onset:
        # The glide of लिए "liye" and गए "gaye" is spoken but not written.
        follows_a_or_i = index > 0 and syllables[index - 1].vowel in (_SCHWA, "A", "i", "I")
        return "y" if follows_a_or_i and syllable.vowel == "e" else ""
    if syllable.onset in _CLUSTERS:
        return _CLUSTERS[syllable.onset]
    letters = syllable.onset.split(_VIRAMA)
    # A nukta changes the spelling only where the table says so: ज़ is "z", but ड़ is still "d".
    spelling = "".join(_CONSONANTS.get(letter) or _CONSONANTS[letter[0]] for letter in letters)
    return _V_AS_GLIDE.sub("w", spelling)


def _spell_vowel(syllables: list[_Syllable], index: int) -> str:
    """People double a long vowel mainly at the start (aadmi) or in a short word (kaam, but tha)."""
    syllable = syllables[index]
    if syllable.vowel == _SCHWA:
        return "a"
    if syllable.vowel not in _DOUBLED:
        return syllable.vowel
    last = syllables[-1]
    closed_monosyllable = len(syllables) == 2 and not (last.vowel or last.has_cluster)
    initial_aa = index == 0 and not syllable.onset and syllable.vowel == "A"
    if closed_monosyllable or initial_aa:
        return _DOUBLED[syllable.vowel]
    return syllable.vowel.lower()


def _spell_coda(syllables: list[_Syllable], index: int) -> str:
    """The nasal is "m" before a lip sound; a visarga is heard only at the end."""
    coda = syllables[index].coda
    following = syllables[index + 1].onset if index + 1 < len(syllables) else ""
    if coda == _ANUSVARA:
        return "m" if following.startswith(("प", "ब", "भ")) else "n"
    return "h" if coda == _VISARGA and not following else ""


RULES = Script(
    characters=_DEVANAGARI,
    symbols=_SYMBOLS,
    normalize=_normalize,
    spell=romanize_hindi,
    irregular=_IRREGULAR_WORDS,
)
