site_name: comix-pl
site_description: Turn a pretrained transformer into a good model for code-mixed text.
theme: {name: readthedocs, highlightjs: false}
exclude_docs: |
  *.py
  __pycache__/
markdown_extensions: [{toc: {permalink: true}}]
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}
nav:
  - index.md
  - tutorial.md
  - Guides:
      - guides/translation.md
      - guides/classifiers.md
      - guides/tasks.md
      - guides/data.md
      - guides/formats.md
      - guides/data-sets.md
      - guides/running.md
      - guides/comparing.md
      - guides/shipping.md
      - guides/text.md
      - guides/pairs.md
      - guides/backbones.md
      - guides/scaling.md
      - guides/lightning.md
      - guides/papers.md
  - Method:
      - method/comix.md
      - method/intermediate.md
      - method/distillation.md
      - method/mixing.md
      - method/metrics.md
  - results.md
  - speed.md
  - limits.md
  - reference.md
  - extending.md
  - glossary.md
