english: {data: {languages: english}}
matrix: {data: {languages: matrix}}
sequential: {data: {languages: sequential}}
nli: {data: {task: nli}}
qa: {data: {task: qa}}
sentiment: {data: {task: sentiment}}
