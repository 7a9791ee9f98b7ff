"""Run as a script, this writes the list of kernels that are compiled ahead of the jobs."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from genomes import lineages, write_assemblies, write_fasta

from popsketch.steps.precompile import SIGNATURES

WRITERS = {"count": write_assemblies, "snps": write_fasta}


def kernels_of_a_run(rule):
    """In a new process, since a kernel is looked for only at its first use."""
    return json.loads(subprocess.check_output([sys.executable, __file__, rule]))


def print_kernels(rule):
    from popsketch.kernels.cache import KernelCache

    used, load = [], KernelCache.load_overload

    def noting(self, signature, context):
        name = f"{self._function.__module__}.{self._function.__name__}"
        # One that another kernel calls is compiled with that.
        if not context.typing_context.callstack:
            used.append([name, repr(tuple(signature))])
        return load(self, signature, context)

    KernelCache.load_overload = noting
    with TemporaryDirectory() as folder:
        path = WRITERS[rule](Path(folder, "in"), lineages((30, 20, 20), private=4))
        import_module("runs").run_here(path, Path(folder, "out"))
    print(json.dumps(used))


@pytest.mark.parametrize("rule", WRITERS)
def test_the_listed_kernels_are_those_of_a_default_run(rule):
    listed = json.loads(SIGNATURES.read_text())[rule]
    assert listed == kernels_of_a_run(rule), f"Run: python {__file__}"


if __name__ == "__main__":
    if sys.argv[1:]:
        print_kernels(sys.argv[1])
    else:
        rows = {rule: ",\n  ".join(map(json.dumps, kernels_of_a_run(rule))) for rule in WRITERS}
        parts = ",\n".join(f' "{rule}": [\n  {text}\n ]' for rule, text in rows.items())
        SIGNATURES.write_text(f"{{\n{parts}\n}}\n")
