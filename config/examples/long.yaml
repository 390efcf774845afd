# Two long, parallel clusters. docs/indices.md says what to look for.
outdir: results/long
input:
  matrix: resources/shapes/long.tsv
  sample_sheet: resources/shapes/long.samples.tsv
  classes: [truth]
preprocess: none
methods: [kmeans, som, sota, average, single]
k: {min: 2, max: 10}
resampling: {scheme: split, runs: 100}
nulls: {models: [ellipsoidal], datasets: 19, runs: 10}
export_matrices: none
