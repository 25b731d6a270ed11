site_name: NNGP Explorer
strict: true
use_directory_urls: false  # So that the site also opens from a folder.
site_dir: dist/manual
hooks: [scripts/manual_site.py]
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
validation:
  anchors: warn
  nav: {omitted_files: warn}
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 2}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_options: {warnings: false}
            docstring_section_style: list
            extensions: [griffe_sphinx, scripts/manual_site.py:FencedExamples]
            filters: ["!^_", "!_request$"]
            heading_level: 1
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
