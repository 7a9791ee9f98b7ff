"""Where the workflow's files are: inside an installed package, or around a checkout's source."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]

SNAKEFILE = ROOT / "workflow" / "Snakefile"
PROFILES = ROOT / "workflow" / "profiles"
SCHEMA = ROOT / "workflow" / "schemas" / "config.schema.yaml"
EXAMPLE = ROOT / "config" / "config.yaml"
PAPER = ROOT / "config" / "paper.yaml"
PUBLISHED = ROOT / "resources" / "published.tsv"
