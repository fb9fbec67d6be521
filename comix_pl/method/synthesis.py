"""Write synthetic code-mixed text from parallel text."""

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

_BATCH = 32
_TRIED = 2000  # pairs on which a tau is tried
_NEAR = 3  # CMI points
Choices = Mapping[int, int]


@dataclass
class Outcome:
    """What became of one pair: its sentences, and counts of what was skipped and why."""

    sentences: list[Synthetic] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


class Draw:
    """The words of a sentence that are to switch. `chosen` starts as the prior alone has it."""

    def __init__(self, offers: Sequence[Offer], drawn: Sequence[bool]) -> None:
        self.drawn, self.chosen = drawn, dict[int, int]()
        self._offers = {place: offer for place, offer in enumerate(offers) if drawn[place]}
        for place, offer in self._offers.items():
            if free := [n for n in offer.priors if n not in self.chosen.values()]:
                self.chosen[place] = max(free, key=offer.priors.__getitem__)

    @property
    def in_doubt(self) -> bool:
        return any(len(offer.priors) > 1 for offer in self._offers.values())

    def fates(self) -> Iterator[str]:
        for place, offer in self._offers.items():
            why = offer.refusal or "its English word is taken"
            yield "words replaced" if place in self.chosen else f"words left: {why}"


class Synthesizer:
    """A pair's draws depend on the seed and its own words, and not on its neighbours."""

    def __init__(self, model: Model, mixer: AlignedMixer, seed: int, variants: int = 1) -> None:
        self.model, self.mixer, self.seed, self.variants = model, mixer, seed, variants

    def __call__(self, pairs: Sequence[tuple[str, Parallel]], tau: float) -> list[Outcome]:
        """Each pair comes with its English as it was typed."""
        draws = self.choose([example for _, example in pairs if self._fits(example)], tau)
        outcomes = []
        for source, example in pairs:
            outcomes.append(outcome := Outcome())
            if example not in draws:
                outcome.counts["pairs skipped: longer than the model reads"] += 1
            for draw in draws.get(example, ()):
                if (made := self._write(source, example, draw.chosen)) in outcome.sentences:
                    outcome.counts["variants skipped: the same as another"] += 1
                else:
                    outcome.sentences.append(made)
                    outcome.counts.update(draw.fates())
        return outcomes

    def choose(self, examples: Sequence[Parallel], tau: float) -> dict[Parallel, list[Draw]]:
        """Each pair's variants. The model runs only where alignment leaves a doubt, if it can."""
        draws = {e: self._draws(e, self.mixer.offers(e), tau) for e in examples}
        doubtful = [(e, draw) for e, own in draws.items() for draw in own if draw.in_doubt]
        doubtful.sort(key=lambda case: len(case[0].matrix.words))
        model, device = self.model, self.model.net.device
        if not ranks_words(model):
            return draws
        guide = Guide(self.mixer.pair, "align", "two_step").to(device)
        guide.learn(self.mixer.alignment)
        for start in progress(range(0, len(doubtful), _BATCH), desc="mixing", delay=2, leave=False):
            some, own = zip(*doubtful[start : start + _BATCH], strict=True)
            batch = Switches.of(model.tokenizer, some, self.mixer, [draw.drawn for draw in own])
            batch, vocabulary = moved(batch, device), WholeVocabulary(model.net)
            found = choose_replacements(model, batch, guide(batch.text), vocabulary, True)
            for draw, chosen in zip(own, found, strict=True):
                draw.chosen = chosen
        return draws

    def tau_for(self, target: float, examples: Sequence[Parallel]) -> float:
        """The tau whose CMI is nearest. Which word wins hardly matters, so no model runs."""
        tried = Random(0).sample(examples, min(_TRIED, len(examples)))
        offered = [(example, self.mixer.offers(example)) for example in tried]
        found: dict[float, float] = {}

        def falls_short(tau: float) -> bool:
            found[tau] = mixing(
                made
                for e, offers in offered
                for made in {self._write("", e, d.chosen) for d in self._draws(e, offers, tau)}
            )
            return found[tau] < target

        # CMI falls again once English is the main language, so the search starts from below.
        low, high, highest = 0.0, 0.0, 1 / min(filter(None, self.mixer.rates.values()))
        while falls_short(high) and high < highest:
            low, high = high, 2 * high or 0.25
        for _ in range(7):
            middle = (low + high) / 2
            low, high = (middle, high) if falls_short(middle) else (low, middle)
        tau = min(found, key=lambda tau: abs(found[tau] - target))
        if abs(found[tau] - target) > _NEAR:
            span = min(found.values()), max(found.values())
            log.warning("a CMI of %g is out of reach: this text gives %.1f to %.1f", target, *span)
        return tau

    def _fits(self, example: Parallel) -> bool:
        tokenizer = self.model.tokenizer
        return tokenizer.source_length(both_sides(tokenizer, example)) <= self.model.positions

    def _draws(self, example: Parallel, offers: Sequence[Offer], tau: float) -> list[Draw]:
        random = Random(f"{self.seed}/{example.matrix.words}/{example.english.words}")
        variants = [[random.random() for _ in offers] for _ in range(self.variants)]
        return [Draw(offers, self.mixer.drawn(example, tau, draws)) for draws in variants]

    def _write(self, source: str, example: Parallel, chosen: Choices) -> Synthetic:
        mixed = self.mixer.write(example, chosen)
        tags = languages(mixed, example, self.mixer.pair.matrix)
        tokens = tuple(word.removeprefix(JOINED) for word in mixed.words)
        return Synthetic(source, detokenize(tokens), tokens, tags)


def mixing(made: Iterable[Synthetic]) -> float:
    """The CMI, going by the tags."""
    return float(cmi([tag for tag in one.tags if tag not in ("O", "NE")] for one in made))


def gather(outcomes: Sequence[Outcome], tau: float) -> list[Synthetic]:
    """All that was made. The log says how much, and what was skipped."""
    made = [one for outcome in outcomes for one in outcome.sentences]
    found = mixing(made) if made else 0
    log.info(
        "%d sentences from %d pairs, at tau %.3g: CMI %.1f", len(made), len(outcomes), tau, found
    )
    counts: Counter[str] = Counter()
    for outcome in outcomes:
        counts.update(outcome.counts)
    for what, count in counts.most_common():
        log.info("%8d %s", count, what)
    if not made:
        raise ComixError("no mixed sentence could be made; the counts above say why")
    return made
