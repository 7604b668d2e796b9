from threadpoolctl import threadpool_limits

import numpy  # noqa: F401  (the limit reaches only libraries that are loaded)

threadpool_limits(1)
