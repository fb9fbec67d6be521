"""Check a translation against its source, with no reference: negations, names and content words.

The same checks choose among a search's candidates (`faithful.py`), flag an output, and score a
model (`metrics/meaning.py`). They go by words, so a translation that passes may still be wrong.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches

import regex

from comix_pl.text.dictionary import base_forms, dictionary_of, english_lists
from comix_pl.text.literals import (
    LiteralMatch,
    find_literals,
    lost_literals,
    replace_literals,
    without_literals,
)
from comix_pl.text.negation import Negations, any_of
from comix_pl.text.pairs import Pair
from comix_pl.text.preparation import ROMANIZE, plain_letters, prepared_text
from comix_pl.text.words import bare_words

# A word, without the ending of "Riya's" or "we'll". Its `lastgroup` is the kind of literal it is.
_WORD = regex.compile(r"(?<![\p{L}\p{M}]['’]?)(?P<name>\p{L}[\p{L}\p{M}]*+)(?!['’]t\b)")
_SENTENCE_START = regex.compile(r"(?r)(?:\A|[.?!:\n])\W*\Z")  # `(?r)` searches from the end
_SHORTEST_RARE_WORD = 6  # a shorter word that English lacks is more likely slang than a name
_SHORTEST_BORROWED = 4  # a shorter English word in mixed text is more likely a look-alike
_CAPITALS_PER_SMALL_LETTER = 4  # with more, a text is shouted
_MISCOPY_LIKENESS = 0.72
_FEWEST_WORDS = 3  # a shorter sentence, such as "Thank you", may well stay as it is
_UNCHANGED_LIKENESS = 0.9  # an output whose words are this like its source's is no translation


class Meaning:
    """The checks for a language pair, in its direction.

    Attributes:
        negations: The check of negations.
        dictionary: The pair's common words.
        writes_english: Whether the translations are English.
    """

    def __init__(self, pair: Pair) -> None:
        has_english = pair.embedded == "en"
        matrix_lists = pair.negation if has_english else {}
        self.negations = Negations(english_lists()["negation"], matrix_lists, pair.writes_english)
        self.dictionary = dictionary_of(pair.name)
        self._listed_names = any_of(pair.names if pair.writes_english else ())
        self._reads_english = has_english and not pair.writes_english
        self.writes_english = has_english and pair.writes_english
        self._romanizer = pair.romanizer if pair.writes_english else None

    def romanized(self, source: str) -> str:
        """A source as the checks need it. Into English, the native script is text to translate."""
        return prepared_text(source, [ROMANIZE + self._romanizer]) if self._romanizer else source

    def lost(self, source: str, output: str) -> list[str]:
        """The literals, names and negations of the source that the output lacks."""
        implied = self.negations.unanswered(source, output)
        lost_content = self.lost_content(source, output) if implied else []
        return [
            *lost_literals(source, output),
            *self.lost_names(source, output),
            *self.negations.lost(source, output),
            *(word for word in implied if word in lost_content),
        ]

    def added(self, source: str, output: str) -> list[str]:
        """The negations and names of the output that nothing in the source accounts for."""
        invented = [name[0] for name in self.invented_names(source, output)]
        return self.negations.added(source, output) + invented

    def is_untranslated(self, source: str, output: str) -> bool:
        """Whether an output is empty, or is hardly more than a copy of its source."""
        source_words = bare_words(plain_letters(without_literals(source)))
        output_words = bare_words(plain_letters(without_literals(output)))
        likeness = SequenceMatcher(None, source_words, output_words, autojunk=False).ratio()
        # Into English, a right translation may add no word: "Rahul ko call karo" is "call Rahul".
        adds_nothing = not self.writes_english and set(output_words) <= set(source_words)
        is_copy = likeness >= _UNCHANGED_LIKENESS or adds_nothing
        return (is_copy and len(source_words) >= _FEWEST_WORDS) or not output.strip()

    def names(self, source: str) -> list[LiteralMatch]:
        """The words that must come through letter for letter: names, and codes in capitals."""
        names = {name.start(): name for name in self._names(source, self._reads_english)}
        if listed := {name.start() for name in self._listed_names.finditer(source)}:
            names |= {word.start(): word for word in _words(source) if word.start() in listed}
        return [names[start] for start in sorted(names)]

    def lost_names(self, source: str, output: str) -> list[str]:
        written = {word[0] for word in _words(output)}
        written |= {word[0].lower() + word[1:] for word in written}  # it may begin the sentence
        names = dict.fromkeys(name[0] for name in self.names(source))
        return [name for name in names if name not in written]

    def invented_names(self, source: str, output: str) -> list[LiteralMatch]:
        """The output's capitalized names that the source does not have, in any case of letters."""
        known = _lower_words(source)
        known |= {form for word in known for form in base_forms(word)}
        return [
            name
            for name in self._names(output, is_english=self.writes_english)
            if not name[0].islower() and name[0].lower() not in known
        ]

    def content_words(self, source: str) -> dict[str, set[str]]:
        """The source's words that are not just grammar, each with the English that it may mean.

        Of a mixed source, only the words that are known to be such count.
        """
        dictionary = self.dictionary
        by_word = {}
        for word in sorted(_lower_words(source)):
            if self.negations.is_negation(word) or dictionary.is_function_word(word):
                continue
            if self._reads_english:
                by_word[word] = {word, *base_forms(word)}
            elif not any(map(dictionary.is_function_word, dictionary.meanings(word, False))):
                borrowed = base_forms(word) if len(word) >= _SHORTEST_BORROWED else ()
                if meanings := {*borrowed, *dictionary.meanings(word)}:
                    by_word[word] = {word, *meanings}
        return {word: meanings for word, meanings in by_word.items() if len(word) > 1}

    def lost_content(self, source: str, output: str) -> list[str]:
        """The `content_words` that the output has neither a form nor a known translation of."""
        written = _lower_words(output)
        for word in list(written):
            written |= base_forms(word)
            if self._reads_english:
                written |= self.dictionary.meanings(word)
        content = self.content_words(source)
        return [word for word, meanings in content.items() if written.isdisjoint(meanings)]

    def without_miscopies(self, source: str, output: str) -> str:
        """Correct the output's words that are nearly a name that it lacks, or a rarer word."""
        lacking = {name.lower(): name for name in self.lost_names(source, output)}
        if self._reads_english:
            for word in self.lost_content(source, output):
                if len(word) >= _SHORTEST_RARE_WORD and not self._is_common(word):
                    lacking.setdefault(word, word)
        known = _lower_words(source) - lacking.keys()
        for lower, spelled in lacking.items():
            strangers = {
                word[0].lower(): word
                for word in _words(output)
                if word[0].lower() not in known and not self._is_common(word[0].lower())
            }
            for nearest in get_close_matches(lower, strangers, 1, _MISCOPY_LIKENESS):
                start, end = strangers[nearest].span()
                output = output[:start] + spelled + output[end:]
                known.add(lower)
        return output

    def _names(self, text: str, is_english: bool) -> Iterator[LiteralMatch]:
        """A capital marks a name, but not at a sentence's start, nor in a title or a shout.

        There, and in small letters, an English text's names are the words that English lacks.
        """
        words = [word for word in _words(text) if len(word[0]) > 1]
        is_shout = is_shouted(text)
        is_title = all(
            word[0][0].isupper() or self.dictionary.is_function_word(word[0]) for word in words
        )
        for word in words:
            lower = word[0].lower()
            has_inner_capital = not is_shout and word[0][1:] != lower[1:]
            # A code has no ending: ORS is not the plural of "or".
            if self._is_common(lower, in_english=is_english, inflected=not has_inner_capital):
                continue
            is_capitalized = word[0][0].isupper()
            is_first = _SENTENCE_START.search(text, endpos=word.start())
            is_marked = has_inner_capital or (is_capitalized and not (is_first or is_title))
            is_long = len(lower) >= _SHORTEST_RARE_WORD and not lower.endswith(("ed", "ing", "ly"))
            if is_marked or (is_english and (is_capitalized or is_long) and not base_forms(lower)):
                yield word

    def _is_common(self, word: str, in_english: bool = False, inflected: bool = True) -> bool:
        """Whether a word is too common to be a name: in English, or else in either language."""
        if self.dictionary.is_common_english(word, inflected) or self.negations.is_negation(word):
            return True
        return not in_english and bool(self.dictionary.meanings(word, by_stem=False))


def is_shouted(text: str) -> bool:
    """Whether a text's words are nearly all in capitals, which then mark no name or code."""
    words = without_literals(text)
    return sum(map(str.isupper, words)) > _CAPITALS_PER_SMALL_LETTER * sum(map(str.islower, words))


def _words(text: str) -> Sequence[LiteralMatch]:
    """The words outside a text's literals, at their places in the text."""
    blanked = replace_literals(text, find_literals(text), lambda literal: "0" * len(literal[0]))
    return list(_WORD.finditer(blanked))


def _lower_words(text: str) -> set[str]:
    return {word[0].lower() for word in _words(plain_letters(text))}
