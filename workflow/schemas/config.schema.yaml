$schema: https://json-schema.org/draft/2020-12/schema
title: popsketch settings
description: config/README.md explains each setting.
type: object
additionalProperties: false
properties:
  input: {type: string, format: path}
  format: {type: string, enum: [auto, assemblies, reads, alignment, vcf, matrix], default: auto}
  simulate: {type: string, format: path}
  output: {type: string, format: path}
  exclude: {type: array, items: {type: string, minLength: 1}, default: []}
  missing_as_reference: {type: boolean, default: false}
  k: {type: integer, minimum: 11, maximum: 31, default: 21}
  loci: {type: string, enum: [auto, snps, kmers], default: auto}
  write_alignment: {type: boolean, default: false}
  qc: {type: boolean, default: true}
  projection: {type: string, enum: [auto, sparse, sign, none], default: auto}
  epsilon: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  seed: {type: integer, minimum: 0, maximum: 9223372036854775807, default: 1}
  shards: {type: [integer, string], minimum: 1, maximum: 1024, pattern: ^auto$, default: auto}
  components: {type: integer, minimum: 1}
  method:
    type: string
    enum:
      [auto, rp-baps, rp-depddp, rp-kmeans, depddp, kmeans, single, complete, average, centroid, ward]
    default: auto
  levels: {type: integer, minimum: 1, maximum: 10, default: 2}
  clusters: {type: integer, minimum: 1}
  distance: {type: number, minimum: 0}
  bandwidth: {type: number, exclusiveMinimum: 0, default: 1.4}
  previous: {type: string, format: path}
  reference: {type: string, format: path}
  snps: {type: array, commas: true, items: {type: integer, minimum: 0}, maxItems: 10, default: [5, 12, 25]}
  metadata: {type: string, format: path}
  columns: {type: array, commas: true, items: {type: string, minLength: 1}, default: []}
  tree: {type: string, format: path}
  cut_tree: {type: boolean, default: false}
  queries: {type: string, format: path}
  model: {type: string, format: path}
  paper:
    type: object
    additionalProperties: false
    properties:
      seeds: {type: integer, minimum: 1}
      simulated_seeds: {type: integer, minimum: 1}
      epsilons: &errors
        {type: array, minItems: 1, items: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}}
      sensitivity: *errors
      bandwidths: {type: array, minItems: 1, items: {type: number, exclusiveMinimum: 0}}
      download: {type: boolean}
      only: {type: array, items: {type: string}}
      datasets:
        type: object
        propertyNames: {pattern: "^[A-Za-z0-9]+$"}
        additionalProperties:
          type: object
          additionalProperties: false
          properties:
            routes: {type: array, items: {type: string, enum: [snps, assemblies]}}
            snps: {type: string, format: path}
            assemblies: {type: string, format: path}
            labels: {type: string, format: path}
            classes: {type: string}
            first_level: {type: string}
            studies: {type: array, items: {type: string, enum: [sensitivity, bandwidth]}}
            source:
              type: object
              additionalProperties: false
              properties:
                url: {type: string}
                labels_sha256: {type: string}
                assemblies_sha256: {type: string}
            stand_in: {type: object}
