"""Backbone adapters, guided attention, the phonetic channel and task heads.

Importing this package teaches the `transformers` Auto classes to open models that have a
phonetic channel or a CRF.
"""

from comix_pl.models.albert import ALBERT
from comix_pl.models.bart import BART, MBART
from comix_pl.models.bert import BERT, ROBERTA, XLM_ROBERTA
from comix_pl.models.distilbert import DISTILBERT
from comix_pl.models.extended import register_extended
from comix_pl.models.family import EncoderFamily, Seq2SeqFamily

SEQ2SEQ_FAMILIES: dict[str, Seq2SeqFamily] = {"bart": BART, "mbart": MBART}
ENCODER_FAMILIES: dict[str, EncoderFamily] = {
    "albert": ALBERT,
    "bert": BERT,
    "distilbert": DISTILBERT,
    "roberta": ROBERTA,
    "xlm-roberta": XLM_ROBERTA,
}

for _seq2seq in SEQ2SEQ_FAMILIES.values():
    _seq2seq.register()
for _name, _encoder in ENCODER_FAMILIES.items():
    register_extended(_name, _encoder)
