model: {pieces: 16000, gate: false}
data: {max_length: 512}
