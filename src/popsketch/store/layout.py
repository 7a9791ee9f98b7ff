"""The names of the files in a run's `shards/` folder."""

SHARDS = "shards"
SNPS_FILE = "snps.parquet"
SITES_FILE = "sites.parquet"
MATRIX_FILE = "matrix.parquet"
MARKERS_FILE = "markers.parquet"
SURVEY_FILE = "survey.json"
CORE_FILE = "core.parquet"
CALLS_FOLDER = "calls"


def called_files(shard: int | str) -> tuple[str, str]:
    """One shard of the split k-mers: its variable sites, and who has the constant ones."""
    return f"{CALLS_FOLDER}/{shard}.parquet", f"{CALLS_FOLDER}/{shard}.constant.npz"
