"""Which HTTP status stands for which error. The server reads this one way, and the client the other."""

from halfwise.core import errors

STATUS_OF: dict[type[errors.HalfwiseError], int] = {
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.InvalidInput: 422,
    errors.Busy: 429,
    errors.Unavailable: 503,
}
