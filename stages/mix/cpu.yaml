data: {like: task, most: 4000, max_length: 192}
