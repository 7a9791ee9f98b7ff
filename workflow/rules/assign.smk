with launch.plain_errors():
    arguments = launch.assign_arguments(settings)


workdir: settings["output"]


shell.prefix(launch.shell_prefix(in_conda))


rule assign:
    """Place new genomes. It declares no output, so it runs every time and is never stale."""
    log:
        "logs/assign.log",
    conda:
        "../../envs/popsketch.yaml"
    threads: 8
    resources:
        **needs.doubling(4000, 60),
    params:
        arguments=lambda wildcards: arguments,
    shell:
        '"$PYTHON" -m popsketch assign {params.arguments:q} --cores {threads} 2>&1 | tee {log}'
