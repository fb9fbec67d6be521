mlm: {data: {masking: standard}}
switch: {data: {masking: switch}}
nli-qa: {data: {masking: null, tasks: [nli, qa]}}
