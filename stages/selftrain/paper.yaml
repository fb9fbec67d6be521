data: {most: 40000, max_length: 512}
