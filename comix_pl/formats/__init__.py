"""Read users' files. Every command reads a file, or standard input, by the same two steps.

`records` turns bytes into rows of named values, whatever the format. `examples` turns those into
a task's examples, or into its inputs for prediction. `folders` finds a folder's files and parts.
"""
