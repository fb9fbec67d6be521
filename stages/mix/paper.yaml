data: {like: task, most: 40000, max_length: 512}
