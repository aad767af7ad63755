"""Writes the Parquet files in this folder, and the fuzzer's seeds. The data is made up.

Run it here, with pyarrow 25. The tests read the saved files, and do not need pyarrow.
"""

import uuid
from datetime import date, datetime, time
from decimal import Decimal

import pyarrow as pa  # type: ignore[import]
import pyarrow.parquet as pq  # type: ignore[import]

SEEDS = "../../fuzz/inputs/parquet/"

ORDERS = pa.table({
    "id": range(1001, 1013),
    "region": ["north", "south", None] * 4,
    "total": pa.array([Decimal(n) / 10 for n in range(1, 13)], pa.decimal128(9, 2)),
    "day": [date(2026, month, 1) for month in range(1, 13)],
    "email": [f"user{n}@example.com" for n in range(12)],
})

TYPES = pa.table({
    "flag": [True, False, None],
    "tiny": pa.array([-128, 127, None], pa.int8()),
    "huge": pa.array([2**64 - 1, 0, None], pa.uint64()),
    "single": pa.array([1.1, -0.25, None], pa.float32()),
    "double": [float("nan"), 1e300, None],
    "money": pa.array([Decimal("-0.05"), Decimal("12.50"), None], pa.decimal128(9, 2)),
    "long": pa.array([Decimal("12345678901234567890.123"), Decimal(-1), None],
                     pa.decimal128(38, 3)),
    "wide": pa.array([Decimal("-" + "9" * 41 + ".5"), Decimal("0.5"), None],
                     pa.decimal256(50, 1)),
    "day": [date(1, 1, 1), date(2024, 2, 29), None],
    "clock": pa.array([time(9, 30), time(23, 59, 59, 999000), None], pa.time32("ms")),
    "local": pa.array([datetime(1969, 12, 31, 23, 59, 59, 500000), datetime(9999, 12, 31), None],
                      pa.timestamp("us")),
    "instant": pa.array([1_700_000_000_123_456_789, 0, None], pa.timestamp("ns", "Europe/Oslo")),
    "code": ["007", "03/01/09", None],
    "bytes": [b"a\\\xff", b"", None],
    "key": pa.array([uuid.UUID(int=255).bytes, bytes(16), None], pa.uuid()),
    "document": pa.array(['{"a": 1}', "[]", None], pa.json_()),
})

NESTED = pa.table({
    "tags": [["a", None, 'q"\n'], [], None],
    "buyer": [{"email": "ann@example.com", "sizes": [[1], []]}, {"email": None}, None],
    "stock": pa.array([[(1, date(2026, 1, 2)), (2, None)], [], None],
                      pa.map_(pa.int32(), pa.date32())),
})


def write(table: pa.Table, path: str, **options: object) -> None:
    pq.write_table(table, path, store_schema=False, **options)


write(ORDERS, "orders.parquet", compression="none", row_group_size=4, use_dictionary=["region"],
      write_page_checksum=True, write_page_index=True)
write(TYPES, "types.parquet", compression="zstd")
write(NESTED, "nested.parquet", compression="brotli", data_page_version="2.0")
# The dictionary soon fills, and later pages do without it.
write(pa.table({"n": [None if n % 7 == 0 else n % 1000 for n in range(300_000)],
                "word": [f"w{n % 500}" for n in range(300_000)]}),
      "long.parquet", compression="zstd", compression_level=19, dictionary_pagesize_limit=1000,
      write_batch_size=100, max_rows_per_page=70_000)

write(ORDERS, SEEDS + "dictionary", compression="none", write_page_index=True)
write(NESTED, SEEDS + "nested", compression="none")
write(TYPES, SEEDS + "types", compression="none", use_dictionary=False, write_statistics=False)
write(ORDERS, SEEDS + "delta", compression="none", use_dictionary=False, data_page_version="2.0",
      column_encoding={"id": "DELTA_BINARY_PACKED", "region": "DELTA_LENGTH_BYTE_ARRAY",
                       "total": "BYTE_STREAM_SPLIT", "email": "DELTA_BYTE_ARRAY"})
write(ORDERS, SEEDS + "codecs", compression={"id": "snappy", "region": "gzip", "total": "lz4",
                                             "day": "zstd", "email": "brotli"})
