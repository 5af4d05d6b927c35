"""Run one job: `python launch.py [--fresh] JOB.json THREADS`.

A job without --fresh goes to the run's `warm` server, if there is one, which `--serve` starts. The
package is loaded from this file's folder, so a conda environment can use it without the host's
site-packages on its path.
"""

import gc
import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from pathlib import Path


def prepare(arguments: list[str]) -> Callable[[], None]:
    """Import all that a job needs, and return the function that runs it."""
    from htl_stability.cache import fingerprint
    from htl_stability.cache.job import Job, restored
    from htl_stability.cache.storage import write_bundle
    from htl_stability.errors import InputError

    *_, description, threads = arguments
    job = Job.load(description)
    for module in job.modules:
        importlib.import_module(module)
    stage = sys.modules[f"htl_stability.stages.{job.stage}"]
    # Read once, as the code is imported: a server keeps these for as long as it keeps the code.
    fingerprint.code_digest(*job.modules), [*map(fingerprint.installed, job.versions)]
    gc.freeze()

    def run() -> None:
        gc.enable()
        try:
            job.verify()
            members = stage.run(restored(stage.Params, job.params), int(threads))
            if members is not None:
                fingerprint.forget_code()  # it may have been edited since, and imported late
                write_bundle(Path(job.output), members, before_naming=job.verify)
        except (InputError, OSError) as error:
            sys.exit(f"{job.label}: {error}")

    return run


def main() -> None:
    # Set before NumPy loads: the number of BLAS threads changes the last bits of a result.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    os.environ["MPLBACKEND"] = "agg"  # a notebook's own would have to be installed here
    for stream in (sys.stdout, sys.stderr):  # the locale may have no λ
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.disable()  # searching the libraries for garbage, now and at exit, is a third of a short job
    init = Path(__file__).parents[1] / "__init__.py"
    spec = importlib.util.spec_from_file_location("htl_stability", init)
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])

    from htl_stability.stages import warm

    arguments, server = sys.argv[1:], os.environ.get("HTL_STABILITY_SERVER")
    if arguments[0] == "--serve":
        return warm.serve(int(arguments[1]), prepare)
    if server and arguments[0] != "--fresh":
        warm.hand_over(server, arguments)
    return prepare(arguments)()


if __name__ == "__main__":
    main()
