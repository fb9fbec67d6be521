"""Stock backbones, and what we add to them: guided attention, a phonetic channel, task heads.

`opening.py` opens a folder or a hub name as a `Model` (`model.py`). That is an `Encoder` or a
`Seq2Seq` if `family.py` knows its layout, and otherwise a class of `stock.py`.

Importing this package teaches the `transformers` Auto classes to open models that have a
phonetic channel or a CRF.
"""

from comix_pl.models.extended import register_encoder, register_seq2seq
from comix_pl.models.family import ENCODER_FAMILIES, SEQ2SEQ_FAMILIES

for _name, _seq2seq in SEQ2SEQ_FAMILIES.items():
    register_seq2seq(_name, _seq2seq)
for _name, _encoder in ENCODER_FAMILIES.items():
    register_encoder(_name, _encoder)
