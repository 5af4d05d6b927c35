"""Run one job: `python launch.py JOB.json THREADS`.

The package is loaded from this file's folder, so a conda environment can use it without the host's
site-packages on its path.
"""

import gc
import importlib
import importlib.util
import os
import sys
from pathlib import Path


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

    from htl_stability.cache.job import Job, restored
    from htl_stability.cache.storage import write_bundle
    from htl_stability.errors import InputError

    job = Job.load(sys.argv[1])
    for module in job.modules:
        importlib.import_module(module)
    stage = sys.modules[f"htl_stability.stages.{job.stage}"]
    gc.freeze()
    gc.enable()
    try:
        job.verify()
        members = stage.run(restored(stage.Params, job.params), int(sys.argv[2]))
        if members is not None:
            # A file of the user's may have been saved again while it was read.
            write_bundle(Path(job.output), members, before_naming=job.verify)
    except (InputError, OSError) as error:
        sys.exit(f"{job.label}: {error}")


if __name__ == "__main__":
    main()
