data: {like: task, most: 200}
