# The defaults of the `paper` target. docs/paper.md explains them.
paper:
  seeds: 100
  simulated_seeds: 10
  epsilons: [0.1, 0.05]
  sensitivity: [0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5]
  bandwidths: [1, 1.2, 1.4, 1.6, 2, 2.5, 3]
  download: true
  datasets:
    TB:
      routes: [snps, assemblies]
      classes: level_2
      first_level: level_1
      stand_in:
        {samples: 1000, sites: 30000, genome_length: 4400000, lineages: 3, sublineages: 4, preset: clonal}
    MA:
      routes: [snps, assemblies]
      classes: baps_sc
      studies: [sensitivity, bandwidth]
      source:
        url: https://raw.githubusercontent.com/c2-d2/rase-db-spneumoniae-sparc/a2b06377e2584f942b877ad08619a167e74689c3
        labels_sha256: 812f00336aa8833cf801679e591d5de668e79410c0b42cb2abdb2b2356cff11b
        assemblies_sha256: 58eaf7cc9874f42525c7e2cc3be84a5c7356f7a648366cb28d0e13cb4fdaa8ff
      stand_in: {samples: 616, sites: 140000, genome_length: 2000000, lineages: 16, sublineages: 3}
    MAELA:
      routes: [snps]
      classes: level_2
      first_level: level_1
      studies: [sensitivity]
      stand_in: {samples: 3085, sites: 385000, genome_length: 2000000, lineages: 34, sublineages: 6}
