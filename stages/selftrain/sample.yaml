data: {most: 100}
