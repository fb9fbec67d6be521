"""Make code-mixed text from parallel text, and find where real text switches."""
