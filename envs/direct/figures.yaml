channels: [conda-forge]
dependencies:
  - python=3.11
  - numpy=2.4.6
  - pandas=3.0.6
  - matplotlib-base=3.11.2
