"""Kills a worker of the cluster, so it comes last."""

import os
import signal

from statements import rows_of, url_of
from support import AssayTest


class LostWorker(AssayTest):
    def test_a_lost_worker_gives_an_error_and_no_file(self) -> None:
        self.connect(url_of("tpch/sf1000"))
        sql = "SELECT orderkey FROM lineitem WHERE orderkey % 1000 = 1"
        tasks = (
            "SELECT count(DISTINCT node_id) FROM system.runtime.tasks "
            "JOIN system.runtime.queries USING (query_id) "
            f"WHERE query = '{sql}' AND processed_input_rows > 0"
        )
        with self.start("query", sql, "lake", "-o", "part.csv") as process:
            try:
                self.wait_until(lambda: rows_of(tasks) == [[2]])
            except AssertionError:
                # It would run for hours.
                process.terminate()
                raise
            os.kill(int(os.environ["ASSAY_TRINO_WORKERS"].split()[0]), signal.SIGKILL)
            error = process.communicate()[1]
        self.assertEqual(process.returncode, 2, error)
        self.assertIn("a node of the cluster is lost", error)
        self.assertEqual(list(self.data.iterdir()), [])
