"""Where the benchmarks find their public data sets, and keep what is slow to compute."""

import os
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("HALFWISE_BENCHMARK_DATA", ROOT.parent / "shared" / "data"))
CACHE = ROOT / "benchmarks" / ".cache"
IMAGES = ROOT / "docs" / "img"
