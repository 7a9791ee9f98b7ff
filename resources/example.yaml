# The example population. The fields are those of `popsketch simulate`: see docs/simulate.md.
samples: 120
lineages: 6
sublineages: 2
genome_length: 100000
preset: diverse
seed: 1
