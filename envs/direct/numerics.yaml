channels: [conda-forge]
dependencies:
  - python=3.11
  - numpy=2.4.6
  - scipy=1.17.1
  - numba=0.68.0
  - llvmlite=0.50.0
  - joblib=1.6.0
  - threadpoolctl=3.7.0
