"""Halfwise: a good binary classifier out of few, unreliable labels.

Each name is imported when it is first used, so that a client loads neither Numba nor SQLAlchemy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
