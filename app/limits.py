"""The server's limits. docs/api.md states them; the limits on files are in `halfwise.app.tables`."""

NAME_LENGTH = 200
JSON_BYTES = 2**20
BULK_JSON_BYTES = 64 * 2**20

QUERIES_IN_BATCH = 1_000
LABELS_IN_BATCH = 10_000
LABELS_IN_IMPORT = 200_000
ROWS_TO_PREDICT = 100_000
PAGE_LENGTH = 10_000

LABELS_IN_SESSION = 1_000_000
NUMBERS_IN_STREAM_LOG = 64_000_000  # a stream's log stores every point: labels × dimension

LEAST_AUDIT = 20
ITEMS_IN_AUDIT = 5_000
ANSWERS_PER_AUDIT_ITEM = 9
AUDITS_IN_SESSION = 100

UNFINISHED_JOBS = 32
