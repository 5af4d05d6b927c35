channels: [conda-forge]
dependencies:
  - python=3.11
  - numpy=2.4.6
  - joblib=1.6.0
  - threadpoolctl=3.7.0
