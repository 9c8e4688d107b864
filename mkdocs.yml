site_name: ggr-gym
strict: true
use_directory_urls: false  # so that the built site opens from a folder too
hooks: [tools/site_hooks.py]
extra_css: [style.css]
extra_javascript: [search.js, tables.js]
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.footer]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to the dark theme}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to the light theme}
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}  # as on GitHub
plugins:
  - search:
      separator: '[\s\-,:=()`"/|]+'
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents]
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            merge_init_into_class: true
            members_order: source
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: |
  /results/suite-*.md
  /source/
nav:
  - Home: index.md
  - Leaderboard: results/board.md
  - Tutorials:
      - tutorials/train.md
      - tutorials/rules.md
      - tutorials/column.md
      - tutorials/sound-laws.md
      - tutorials/log.md
      - tutorials/theorems.md
  - Environments:
      - gallery.md
      - environments.md
      - rule-search.md
      - grammar-induction.md
      - quotient.md
      - transducer-edges.md
      - premise-selection.md
      - theorem-premises.md
      - open-grammars.md
      - open-dfas.md
      - open-cascades.md
      - grammar-text.md
  - Agents:
      - training.md
      - search.md
      - benchmark.md
      - submitting.md
      - extending.md
  - Your own data:
      - data.md
      - rules.md
      - weights.md
      - discovery.md
      - cascades.md
      - uses.md
      - machines.md
      - logic.md
      - theorems.md
  - Results:
      - results/open.md
      - results/levels.md
      - results/discovery.md
      - results/machines.md
      - results/logic.md
      - results/speed.md
  - Reference:
      - glossary.md
      - reference/commands.md
      - reference/python.md
      - paper.md
      - changelog.md
      - contributing.md
