usage:
  mandatory-flags:
    desc: Give your own settings with --configfile. With none, the example runs.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
