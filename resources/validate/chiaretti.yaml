input:
  matrix: chiaretti.tsv
  sample_sheet: chiaretti.samples.csv
  classes: [lineage]
  survival: {time: days, event: relapse, adjust_for: [age, sex]}
features: {sheet: chiaretti.probes.csv}
methods: [ward]
sensitivity: none
outdir: chiaretti
report: {title: Acute lymphoblastic leukaemia}
