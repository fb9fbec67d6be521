"""Synthetic code-mixed text: WSG's choice of words (CoMix, section 3.2, Eq. 3), made to be kept.

This use of it is not in the paper. WSG builds a target for one training step, and trusts the model
to rank the candidates, which a small or English-only model does poorly. Here word alignment says
which English word translates a matrix word, and the model decides only the close cases:

    mein aour kapde karidunga  +  I will buy more clothes  ->  mein aour clothes buy karunga

**The draw** is WSG's, with p the mixing rate of a part of speech (POS):

    M_i ~ Bernoulli(tau * p(POS of x_i))

**The replacement** is among the words V_i that an `AlignedMixer` offers for x_i. With s_iv the
two words' alignment score, and each English word used at most once (`Synthesizer.choose`):

    y_i = argmax_{v in V_i} log P(v | y_<i, input) + log s_iv

The first term is left out if no drawn word has two candidates, or the model cannot rank words.

**tau** may be set by the Code-Mixing Index (CMI) that the text is to have (`Synthesizer.tau_for`):

    tau = argmin_tau |CMI(text at tau) - target|

Nothing is trained here. `stages/mix/module.py` and `comix mix` write the text, and the stages that
follow `mix` in a chain may train on it. `wsg.py` has the tensors with which the model ranks words.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from comix_pl.errors import ComixError
from comix_pl.examples import Parallel, Synthetic
from comix_pl.logs import progress
from comix_pl.method.dkga import Guide, both_sides
from comix_pl.method.wsg import Switches, choose_replacements, ranks_words
from comix_pl.metrics import cmi
from comix_pl.models.model import Model
from comix_pl.models.source import moved
from comix_pl.models.vocabulary import WholeVocabulary
from comix_pl.text.mixing.mixers import AlignedMixer, Offer, languages
from comix_pl.text.words import JOINED, detokenize

log = logging.getLogger(__name__)

Choices = Mapping[int, int]  # an English word's place, by that of the matrix word it replaces
_BATCH_SIZE = 32
_TRIAL_PAIRS = 2000  # on which a tau is tried
_FIRST_TAU = 0.25  # the first to be tried after 0
_BISECTIONS = 7
_CMI_TOLERANCE = 3  # points by which a target may be missed without a warning


@dataclass
class Outcome:
    """What became of one pair: its sentences, and counts of what was skipped and why."""

    sentences: list[Synthetic] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


class Variant:
    """One way to mix a sentence pair: the words that are drawn to switch, and their replacements.

    Attributes:
        drawn: M_i, for each matrix word.
        chosen: The replacements. They start as the alignment alone would choose them.
    """

    def __init__(self, offers: Sequence[Offer], drawn: Sequence[bool]) -> None:
        self.drawn = drawn
        self.chosen: dict[int, int] = {}
        self._offers = {place: offer for place, offer in enumerate(offers) if drawn[place]}
        for place, offer in self._offers.items():
            unused = [option for option in offer.priors if option not in self.chosen.values()]
            if unused:
                self.chosen[place] = max(unused, key=offer.priors.__getitem__)

    @property
    def in_doubt(self) -> bool:
        """Whether a drawn word has several candidates."""
        return any(len(offer.priors) > 1 for offer in self._offers.values())

    def fates(self) -> Iterator[str]:
        """Say what became of each drawn word, in the words under which the log counts it."""
        for place, offer in self._offers.items():
            if place in self.chosen:
                yield "words replaced"
            else:
                reason = offer.refusal or "its English word is taken"
                yield f"words left: {reason}"


class Synthesizer:
    """Writes code-mixed sentences from parallel text.

    Args:
        model: Ranks the candidates, if it can.
        mixer: Offers the candidates, and writes a sentence with the chosen ones.
        seed: A pair's draws depend on this and on the pair's words, and not on its neighbours.
        variants: How many times each pair is drawn.
    """

    def __init__(self, model: Model, mixer: AlignedMixer, seed: int, variants: int = 1) -> None:
        self.model = model
        self.mixer = mixer
        self.seed = seed
        self.variants = variants

    def __call__(self, pairs: Sequence[tuple[str, Parallel]], tau: float) -> list[Outcome]:
        """Mix sentence pairs, each of which comes after its English as it was typed."""
        variants = self.choose([example for _, example in pairs if self._fits(example)], tau)
        outcomes = []
        for source, example in pairs:
            outcome = Outcome()
            if example not in variants:
                outcome.counts["pairs skipped: longer than the model reads"] += 1
            for variant in variants.get(example, ()):
                sentence = self._write(source, example, variant.chosen)
                if sentence in outcome.sentences:
                    outcome.counts["variants skipped: the same as another"] += 1
                else:
                    outcome.sentences.append(sentence)
                    outcome.counts.update(variant.fates())
            outcomes.append(outcome)
        return outcomes

    def choose(self, examples: Sequence[Parallel], tau: float) -> dict[Parallel, list[Variant]]:
        """Draw each pair's variants, and choose their replacements.

        The model runs only where alignment leaves a doubt, and only if it can rank words.
        """
        variants = {
            example: self._draw_variants(example, self.mixer.offers(example), tau)
            for example in examples
        }
        if ranks_words(self.model):
            doubtful = [
                (example, variant)
                for example in variants
                for variant in variants[example]
                if variant.in_doubt
            ]
            self._choose_by_model(doubtful)
        return variants

    def _choose_by_model(self, cases: Sequence[tuple[Parallel, Variant]]) -> None:
        """Set each variant's `chosen` to what the model and the alignment rank first together."""
        model = self.model
        device = model.net.device
        vocabulary = WholeVocabulary(model.net)
        guide = Guide(self.mixer.pair, kind="align", mode="two_step").to(device)
        guide.learn(self.mixer.alignment)
        by_length = sorted(cases, key=lambda case: len(case[0].matrix.words))
        starts = range(0, len(by_length), _BATCH_SIZE)
        for start in progress(starts, desc="mixing", delay=2, leave=False):
            examples, variants = zip(*by_length[start : start + _BATCH_SIZE], strict=True)
            drawn = [variant.drawn for variant in variants]
            batch = moved(Switches.of(model.tokenizer, examples, self.mixer, drawn), device)
            choices = choose_replacements(
                model, batch, guide(batch.text), vocabulary, use_once=True
            )
            for variant, chosen in zip(variants, choices, strict=True):
                variant.chosen = chosen

    def tau_for(self, target: float, examples: Sequence[Parallel]) -> float:
        """Search for the tau at which these pairs' CMI is nearest to `target`.

        Which candidate wins hardly matters to the CMI, so no model runs.
        """
        sample = Random(0).sample(examples, min(_TRIAL_PAIRS, len(examples)))
        offered = [(example, self.mixer.offers(example)) for example in sample]
        cmi_by_tau: dict[float, float] = {}

        def falls_short(tau: float) -> bool:
            sentences: list[Synthetic] = []
            for example, offers in offered:
                variants = self._draw_variants(example, offers, tau)
                sentences.extend({self._write("", example, variant.chosen) for variant in variants})
            cmi_by_tau[tau] = cmi_of(sentences)
            return cmi_by_tau[tau] < target

        # CMI falls again once English is the main language, so the search starts from below.
        lowest_rate = min((rate for rate in self.mixer.rates.values() if rate), default=1)
        highest_tau = 1 / lowest_rate  # at which every word that can be drawn is
        low = high = 0.0
        while falls_short(high) and high < highest_tau:
            low = high
            high = 2 * high if high else _FIRST_TAU
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            if falls_short(middle):
                low = middle
            else:
                high = middle

        best_tau = min(cmi_by_tau, key=lambda tau: abs(cmi_by_tau[tau] - target))
        if abs(cmi_by_tau[best_tau] - target) > _CMI_TOLERANCE:
            span = min(cmi_by_tau.values()), max(cmi_by_tau.values())
            log.warning("a CMI of %g is out of reach: this text gives %.1f to %.1f", target, *span)
        return best_tau

    def _fits(self, example: Parallel) -> bool:
        """Whether the model can read both sentences of the pair at once."""
        tokenizer = self.model.tokenizer
        return tokenizer.source_length(both_sides(tokenizer, example)) <= self.model.positions

    def _draw_variants(
        self, example: Parallel, offers: Sequence[Offer], tau: float
    ) -> list[Variant]:
        random = Random(f"{self.seed}/{example.matrix.words}/{example.english.words}")
        variants = []
        for _ in range(self.variants):
            uniform_draws = [random.random() for _ in offers]
            variants.append(Variant(offers, self.mixer.drawn(example, tau, uniform_draws)))
        return variants

    def _write(self, source: str, example: Parallel, chosen: Choices) -> Synthetic:
        """Write the matrix sentence with these replacements, and tag each word's language."""
        mixed = self.mixer.write(example, chosen)
        tags = languages(mixed, example, self.mixer.pair.matrix)
        tokens = tuple(word.removeprefix(JOINED) for word in mixed.words)
        return Synthetic(source, detokenize(tokens), tokens, tags)


def cmi_of(made: Iterable[Synthetic]) -> float:
    """The CMI of these sentences, going by their tags. Names and non-words have no language."""
    languages_by_sentence = (
        [tag for tag in sentence.tags if tag not in ("O", "NE")] for sentence in made
    )
    return float(cmi(languages_by_sentence))


def collect_sentences(outcomes: Sequence[Outcome], tau: float) -> list[Synthetic]:
    """Return all sentences that were made, and log how many, and what was skipped and why."""
    sentences = [sentence for outcome in outcomes for sentence in outcome.sentences]
    log.info(
        "%d sentences from %d pairs, at tau %.3g: CMI %.1f",
        len(sentences),
        len(outcomes),
        tau,
        cmi_of(sentences) if sentences else 0,
    )
    counts: Counter[str] = Counter()
    for outcome in outcomes:
        counts.update(outcome.counts)
    for fate, count in counts.most_common():
        log.info("%8d %s", count, fate)
    if not sentences:
        raise ComixError("no mixed sentence could be made; the counts above say why")
    return sentences
