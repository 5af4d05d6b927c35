# The smallest study that needs every rule. `make rulegraph` plans it, and nothing runs it.
results: results/every-rule
conjectures: docs/every-rule/conjectures.py
search: {m: [2]}
experiments:
  fixed:
    population: {kind: linear}
    replicates: 100
  own:
    population: {kind: table, path: docs/every-rule/table.csv, target: y}
    m: [2]
    precision: 0.1
