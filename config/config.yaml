# The example. config/README.md explains every setting. Paths start from this file's folder.
simulate: ../resources/example.yaml
output: ../results/example
