# Five algorithms on Golub's leukaemia samples. docs/indices.md says what to look for.
outdir: results/golub_algorithms
input:
  matrix: resources/golub/expression.tsv.gz
  sample_sheet: resources/golub/samples.tsv
  classes: [class]
preprocess:
  - clip: {min: 100, max: 16000}
  - top_features: {n: 100}
  - log: {base: e}
methods: [kmeans, som, sota, average, single]
k: {min: 2, max: 6}
resampling: {runs: 200}
nulls: {models: [ellipsoidal, uniform], datasets: 19}
