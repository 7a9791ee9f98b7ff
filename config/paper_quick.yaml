# The paper target in a minute or two, on small simulated data: a test of the rules, not a result.
paper:
  simulated_seeds: 2
  sensitivity: [0.1, 0.5]
  bandwidths: [1.4, 3]
  download: false
  datasets:
    TB:
      stand_in: {samples: 60, sites: 600, genome_length: 50000}
    MA:
      routes: [snps]
      stand_in: {samples: 80, sites: 2000, genome_length: 50000, lineages: 5}
    MAELA:
      stand_in: {samples: 100, sites: 2000, genome_length: 50000, lineages: 4, sublineages: 2}
