site_name: linkstone
site_description: Connect Four, ConnectX and Hex for Python, with a Rust engine
strict: true
site_dir: site/manual # `make site` builds the rest of site/.
use_directory_urls: false # So that index.html opens without a server.
exclude_docs: hooks/
hooks: [docs/hooks/outside_files.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Installing: install.md
  - For students:
      - "Tutorial: your first bot": first-bot.md
      - The course: course.md
      - Writing bots: bots.md
      - Games, matches and ratings: games.md
      - Solving and reviewing: solving.md
      - Notebooks: notebooks.md
      - Checking a search: checks.md
      - Hex: hex.md
  - For teachers:
      - "Tutorial: your first assignment": first-assignment.md
      - Grading: grading.md
      - Reading a class: classes.md
      - Tournaments: tournaments.md
      - Your course's own interface: adapters.md
      - One link for a class: site.md
  - For bot writers:
      - "Tutorial: improving a bot": improving.md
      - What the engine sees in Hex: hex-analysis.md
      - Kaggle's ConnectX: kaggle.md
      - Reinforcement learning: rl.md
  - Reference:
      - The documented states: states.md
      - Four in a row: four-in-a-row.md
      - The command line: command-line.md
      - Files, links and GTP: formats.md
      - Limits: limits.md
      - API reference: reference.md
  - Internals:
      - Benchmarks: benchmarks.md
      - The Connect Four engine: connect-four-engine.md
      - The Hex engine: hex-engine.md
      - The network: network.md
      - Architecture: architecture.md
      - Contributing: contributing.md

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, toc.follow]

extra_css: [style.css]

markdown_extensions:
  - toc: { permalink: true, toc_depth: 3 }
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - name: mermaid
          class: mermaid
          format: !!python/name:pymdownx.superfences.fence_code_format

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            allow_inspection: false # Read _native.pyi; the extension adds the docstrings.
            extensions: [docs/hooks/docstrings.py]
            docstring_style: null
            filters: ["!^_", "!^TYPE_CHECKING$"]
            inherited_members: true
            members_order: alphabetical
            merge_init_into_class: true
            separate_signature: true
            line_length: 88
            show_attribute_values: false
            show_bases: false
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true
