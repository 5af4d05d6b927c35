"""Print every speed ratio, each measured side by side: `make benchmark`, or name some parts."""

import argparse
import platform

import engine
import fit
import intervals
import precision
import release
import transfer
from threadpoolctl import threadpool_info

import workflow

PARTS = {
    "engine": lambda: engine.compare(engine.SHAPES),
    "nearby": lambda: engine.compare(engine.NEARBY_SHAPES),
    "binding": lambda: engine.compare(engine.BINDING_SHAPES, spectrum=1, source_error=0),
    "fit": fit.compare,
    "intervals": intervals.compare,
    "transfer": transfer.speed,
    "savings": precision.savings,
    "coverage": precision.coverage,
    "workflow": workflow.compare,
    "release": release.compare,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    kernels = {library.get("architecture") for library in threadpool_info()} - {None}
    print(f"{platform.machine()}, Python {platform.python_version()}, BLAS {', '.join(kernels)}")
    for part in parser.parse_args().only:
        PARTS[part]()
