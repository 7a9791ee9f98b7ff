"""The names of the files in a run's `shards/` folder."""

SHARDS = "shards"
SNPS_FILE = "snps.parquet"
SITES_FILE = "sites.parquet"
MATRIX_FILE = "matrix.parquet"
MARKERS_FILE = "markers.parquet"
SURVEY_FILE = "survey.json"
CORE_FILE = "core.parquet"
