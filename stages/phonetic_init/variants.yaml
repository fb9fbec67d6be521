gate: {model: {gate: true}}
nogate: {model: {gate: false}}
denoise: {data: {tokens: 100000}}
