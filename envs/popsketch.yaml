# What the jobs import. popsketch itself comes from the installation that starts the run.
channels:
  - conda-forge
dependencies:
  - python >=3.11,<3.14
  - beautifulsoup4 >=4.13
  - biopython >=1.85
  - jinja2 >=3.1
  - jsonschema >=4.20
  - matplotlib-base >=3.9
  - numba >=0.61
  - numpy >=2.0
  - pillow >=10.1
  - platformdirs >=4
  - pyarrow >=17
  - pyyaml >=6
  - scipy >=1.13
  - threadpoolctl >=3.5
  - pip
  - pip:
      - isal>=1.6
      - pysam>=0.22
      - python-calamine>=0.12
      - xopen>=2.1
