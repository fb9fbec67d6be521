from dataclasses import dataclass

from comix_pl.chain.data.inputs import Inputs
from comix_pl.chain.settings import ParallelOptions, fixed


@dataclass(frozen=True)
class MTDataOptions(ParallelOptions):
    dictionary: str | None = fixed(None)

    def reads(self, inputs: Inputs) -> dict[str, str]:
        return super().reads(inputs) | {"direction": inputs.pair.direction}
