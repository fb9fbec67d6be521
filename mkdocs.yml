site_name: comix-pl
site_description: Turn a pretrained transformer into a good model for code-mixed text.
theme: {name: readthedocs, highlightjs: false}
# The site must work when it is opened from disk, where a folder is no page and nothing can be fetched.
use_directory_urls: false
hooks: [docs/site/search.py]
extra_css: [site/tables.css]
extra_javascript: [site/tables.js]
exclude_docs: |
  *.py
  site/search.js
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
      - guides/keeping.md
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
