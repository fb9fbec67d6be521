# CoMix's best figures, by data set, where they are of the part that we report on.
lince-mt: {bleu: 13.88}  # its Table 4
sentimix-hi: {f1_micro: 60.9}  # its Table 12
