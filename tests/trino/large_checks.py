"""A contract and a profile on 100 million rows, while Assay's processes stay under 64 MB."""

import json
import time
from typing import Any

from measure import peak_memory
from statements import rows_of, url_of
from support import AssayTest, Outcome

ROWS = 100_000_000
MOST_BYTES = 64_000_000


class Large(AssayTest):
    def measured(self, *arguments: str) -> Any:
        self.connect(url_of("tpch/sf125"), tables='["partsupp"]')
        outcomes: list[Outcome] = []
        start = time.monotonic()
        peak = peak_memory(
            lambda: outcomes.append(self.assay(*arguments, "--format", "json")), every_s=0.05
        )
        print(f"{arguments[0]}: {time.monotonic() - start:.0f} s, at most {peak / 1e6:.1f} MB")
        self.assertIn(outcomes[0].returncode, (0, 1), outcomes[0].stderr)
        self.assertTrue(0 < peak < MOST_BYTES)
        return json.loads(outcomes[0].stdout)

    def test_a_contract(self) -> None:
        fields = [
            {"name": "suppkey", "type": "integer", "constraints": {"required": True, "minimum": 1}},
            {"name": "availqty", "type": "integer", "constraints": {"maximum": 9998}},
        ]
        schema = {"fields": fields, "fieldsMatch": "subset"}
        (self.data / "s.json").write_text(json.dumps(schema))
        checked = self.measured("check", "lake:partsupp", "--schema", "s.json")
        [[failing]] = rows_of("SELECT count(*) FROM tpch.sf125.partsupp WHERE availqty > 9998")
        [check] = checked["validation"]["contract"]["checks"]
        self.assertEqual((check["rows"], check["failing_rows"]), (ROWS, failing))

    def test_a_profile(self) -> None:
        profile = self.measured("profile", "lake:partsupp")
        supplier, quantity = profile["columns"][1:3]
        self.assertEqual(profile["row_count"], ROWS)
        self.assertEqual((quantity["min"], quantity["max"]), (1, 9999))
        self.assertEqual(sum(quantity["histogram"]["counts"]), ROWS)
        self.assertIn("distinct", supplier["approximate"])
        self.assertAlmostEqual(supplier["distinct"] / 1_250_000, 1, delta=0.1)
