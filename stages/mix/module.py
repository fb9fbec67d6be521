from functools import partial
from typing import Any

from comix_pl.objectives.synthesis import Synthesizer, gather, mixing
from comix_pl.training.distributed.processes import divided
from comix_pl.training.module import Report

from ..wsg.module import WSGModule

_SAMPLES = 12


class MixModule(WSGModule):
    """Mix parallel text by word alignment, and hand it on with the model, which does not change."""

    def begin(self, data: Any) -> None:
        self.guide.learn(data.resources.alignment)

    def conclude(self, data: Any) -> Report:
        synthesizer = Synthesizer(self.model, data.mixer, data.seed, data.options.variants)
        pairs, tau = data.pairs(), data.options.tau
        if data.options.cmi is not None:
            tau = synthesizer.tau_for(data.options.cmi, [example for _, example in pairs])
        made = gather(divided(partial(synthesizer, tau=tau), pairs), tau)
        self.made += made
        shown = made[:: max(len(made) // _SAMPLES, 1)][:_SAMPLES]
        return Report(
            {"made/examples": len(made), "made/tau": tau, "made/cmi": mixing(made)},
            samples=[{"source": one.source, "output": one.target} for one in shown],
        )
