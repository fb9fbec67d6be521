data: {most: 2000, max_length: 192}
for:
  summarization: {data: {most: 500, max_length: auto}}
