model: {gate: false}
data: {max_length: 192}
