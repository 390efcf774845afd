# Four round clusters. docs/indices.md says what to look for.
outdir: results/square
input:
  matrix: resources/shapes/square.tsv
  sample_sheet: resources/shapes/square.samples.tsv
  classes: [truth]
preprocess: none
methods: [kmeans, som, sota, average, single]
k: {min: 2, max: 6}
resampling: {scheme: split, runs: 100}
nulls: {models: [ellipsoidal], datasets: 19, runs: 10}
export_matrices: none
