"""Measure how often a replacement is right, by a dictionary that no method has seen.

Every noun, name, adverb and verb is drawn to switch. The eligible ones are those with an English
word of their POS group. Half 1 of the sentences is for tuning, and half 2 for reporting.

Usage: python -m benchmarks.mixing MODEL [--half 2] [--dictionary gatitos-hi] [--mirror DIR]
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from random import Random

from benchmarks import figures
from comix_pl.cli import flags
from comix_pl.data.annotate.corpus import PreparedCorpus
from comix_pl.data.inputs import Inputs
from comix_pl.data.mixing_resources import MixingResources, read_dictionary
from comix_pl.examples import Parallel
from comix_pl.method.dkga import Guide
from comix_pl.method.synthesis import Choices, Synthesizer
from comix_pl.method.wsg import choose_replacements, draw_switches
from comix_pl.models.model import Model
from comix_pl.models.opening import load_model
from comix_pl.models.vocabulary import WholeVocabulary
from comix_pl.text.mixing.mixers import Mixer
from comix_pl.text.pairs import load_pair
from comix_pl.text.pairs.hindi import LIGHT

_BATCH_SIZE = 32


def eligible(mixer: Mixer, example: Parallel) -> dict[int, list[int]]:
    """Map the place of each eligible word to the places of its English candidates."""
    offers = zip(mixer.offers(example), example.matrix.tags, strict=True)
    return {
        place: list(offer.priors)
        for place, (offer, tag) in enumerate(offers)
        if offer.priors and tag in mixer.rates
    }


def choose_at_random(mixer: Mixer, example: Parallel, random: Random) -> Choices:
    candidates = eligible(mixer, example)
    return {place: random.choice(english) for place, english in candidates.items()}


def choose_by_wsg(
    model: Model, mixer: Mixer, examples: Sequence[Parallel], use_once: bool
) -> Iterator[Choices]:
    guide = Guide(mixer.pair, "hard", "two_step")
    vocabulary = WholeVocabulary(model.net)
    for start in range(0, len(examples), _BATCH_SIZE):
        chunk = examples[start : start + _BATCH_SIZE]
        batch = draw_switches(model.tokenizer, chunk, mixer, tau=1, random=Random(0))
        yield from choose_replacements(model, batch, guide(batch.text), vocabulary, use_once)


def forms(word: str) -> set[str]:
    """An English word and its lemmas, so that it matches any inflection of itself."""
    from lemminflect import getAllLemmas

    word = word.lower()
    return {word}.union(*getAllLemmas(word).values())


def measure(
    mixer: Mixer,
    examples: Sequence[Parallel],
    choices: Sequence[Choices],
    meanings: Mapping[str, set[str]],
) -> dict[str, float]:
    """Score a method's choices against the dictionary's `meanings`.

    `right` is a share of the replaced words that the dictionary lists. `right_if_there` counts
    only the words with a listed meaning that the English sentence has.
    """
    count: Counter[str] = Counter()
    for example, chosen in zip(examples, choices, strict=True):
        for place in eligible(mixer, example):
            word = example.matrix.words[place].lower()
            light = example.matrix.tags[place] == "VERB" and word in LIGHT
            count.update(eligible=1, full=not light)
            if place in chosen:
                count.update(replaced=1, full_replaced=not light)
            if place in chosen and word in meanings:
                fits = [bool(forms(english) & meanings[word]) for english in example.english.words]
                count.update(listed=1, there=any(fits), right=fits[chosen[place]])
    return {
        "replaced": 100 * count["replaced"] / count["eligible"],
        "without_light_verbs": 100 * count["full_replaced"] / count["full"],
        "right": 100 * count["right"] / count["listed"],
        "right_if_there": 100 * count["right"] / count["there"],
        "judged": count["listed"],
    }


def main() -> None:
    pair = load_pair("hi-en")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a folder from the wsg stage")
    parser.add_argument("--half", type=int, choices=[1, 2], default=2)
    parser.add_argument("--sentences", type=int, default=1000, help="at most (default: 1000)")
    parser.add_argument("--parallel", type=flags.names, default=pair.sets.parallel)
    parser.add_argument("--dictionary", default="gatitos-hi", help="for one more row of ours")
    parser.add_argument("--judge", default="muse-hi")
    options = figures.parse(parser)
    inputs = Inputs(
        pair, flags.store(options), parallel=options.parallel, lexicon=pair.sets.lexicon
    )
    corpus = PreparedCorpus.open(*(preparation.run() for preparation in inputs.preparations))
    pairs = [corpus[number] for number in range(len(corpus))]
    half = Random(0).sample(pairs, len(pairs))[options.half - 1 :: 2]
    examples = sorted(half[: options.sentences], key=lambda example: len(example.matrix.words))
    meanings = defaultdict[str, set[str]](set)
    for word, english in read_dictionary(inputs, options.judge):
        meanings[word.lower()] |= forms(english)

    model = load_model(options.model, "cpu")
    paper_mixer = Mixer(pair)
    content_mixer = Mixer(pair, content_only=True)
    random = Random(1)
    choices: dict[str, list[Choices]] = {
        "random": [choose_at_random(paper_mixer, example, random) for example in examples],
        "wsg:paper": list(choose_by_wsg(model, paper_mixer, examples, use_once=False)),
        "wsg": list(choose_by_wsg(model, content_mixer, examples, use_once=True)),
    }
    for name, dictionary in {"mix": None, "mix, dictionary": options.dictionary}.items():
        synthesizer = Synthesizer(model, MixingResources(inputs, pairs, dictionary).mixer, seed=1)
        variants = synthesizer.choose(examples, tau=1)
        choices[name] = [variants[example][0].chosen for example in examples]
    rows = {
        name: measure(paper_mixer, examples, chosen, meanings) for name, chosen in choices.items()
    }
    figures.publish(options, rows)


if __name__ == "__main__":
    main()
