import os

import pytest


def needs(found, what):
    """Skip where a program is missing, except in CI, which must run everything."""
    if not found:
        (pytest.fail if os.environ.get("HALFWISE_TEST_EVERYTHING") else pytest.skip)(
            f"{what} is not installed"
        )
    return found
