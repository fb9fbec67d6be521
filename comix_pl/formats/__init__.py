"""Read users' files, and write predictions.

Every command reads a file, or standard input, by the same two steps:

    records    turns bytes into rows of named values, whatever the format
    examples   turns those rows into a task's examples, or into its inputs for prediction

A `schema` says which values a task wants, and a `reading` holds what the user said about the file.
`folders` finds a folder's files and parts, `inputs` checks the inputs that are passed from Python,
and `writing` writes predictions.
"""
