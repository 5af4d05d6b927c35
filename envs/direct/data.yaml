channels: [conda-forge]
dependencies:
  - python=3.11
  - numpy=2.4.6
  - scipy=1.17.1
  - pandas=3.0.6
  - scikit-learn=1.9.1
  - python-calamine=0.6.1
  - pyarrow-core=25.0.0
  - libparquet=25.0.0
