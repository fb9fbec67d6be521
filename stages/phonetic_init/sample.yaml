model: {gate: false}
