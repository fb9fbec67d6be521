"""Everything from a text to an answer. It loads no torch, pandas, pyarrow or scikit-learn."""
