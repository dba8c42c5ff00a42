site_name: coartic
theme:
  name: readthedocs
  highlightjs: false
exclude_docs: "*.py"
validation:
  anchors: warn
  omitted_files: warn
nav:
  - index.md
  - tutorial.md
  - designing.md
  - Methods:
      - segment.md
      - onsets.md
      - model.md
      - calibration.md
      - transitions.md
      - rate.md
      - gestures.md
      - groups.md
      - align.md
  - Reference:
      - formats.md
      - outputs.md
      - running.md
      - commands.md
      - api.md
      - performance.md
