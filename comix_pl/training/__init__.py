"""What the stages share: base classes, batching, resuming and logging.

`chain/` plans a job's steps, and `runner.py` runs them. A stage builds on the base classes in
`module.py` and `datamodule.py`.
"""
