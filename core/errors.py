"""The errors that Halfwise raises on purpose. Each message names the cause and any remedy."""


class HalfwiseError(Exception):
    """The root of the tree."""


class InvalidInput(HalfwiseError, ValueError):
    """The caller's data or settings cannot be used. Nothing was changed."""


class TooLarge(InvalidInput):
    """The input is past one of the stated limits."""


class NotFound(HalfwiseError, LookupError):
    """No pool, session, query or label has that id."""


class Conflict(HalfwiseError):
    """The request is well formed, but does not fit the present state."""


class Unauthorized(HalfwiseError):
    """The token is missing, wrong or revoked."""


class Forbidden(HalfwiseError):
    """The caller is known, but may not do this."""


class Busy(HalfwiseError):
    """Too much work is waiting. The same request will succeed later."""


class Unavailable(HalfwiseError):
    """The server or its database cannot be reached for now. The same request is safe to send again."""
