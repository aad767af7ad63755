// 64 clients making mixed calls at once. LOAD_SECONDS=60 makes it the full test.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { caller } from "./support/calls.js";
import { connect } from "./support/client.js";
import { HttpServer, revisions } from "./support/http.js";
import { Workspace, sha256 } from "./support/workspace.js";

const seconds = Number(process.env.LOAD_SECONDS ?? 4);

/** Of a process and its workers. @param {number | string | undefined} pid @returns {number} */
function megabytesHeld(pid) {
  try {
    const own = /RssAnon:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    return fs
      .readdirSync(`/proc/${pid}/task`)
      .flatMap((task) => fs.readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" "))
      .filter(Boolean)
      .reduce((sum, child) => sum + megabytesHeld(child), Number(own ?? 0) / 1024);
  } catch {
    // A worker may end while it is being measured.
    return 0;
  }
}

/**
 * Calls whose answers are right for this client alone.
 * @param {import("./support/calls.js").Call} call @param {Workspace} files @param {number} number
 */
function mixedCalls(call, files, number) {
  const table = `id,owner\n${`1,${number}\n`.repeat(number + 1)}`;
  const path = files.write(`${number}/table.csv`, table);
  const broken = files.write(`${number}/broken.json`, `${"\n".repeat(number)}}`);
  /** @type {Promise<{filter_id: string}> | undefined} */
  let filter;
  return [
    async () => assert.equal((await call("inspect_file", { path })).result.sha256, sha256(table)),
    async () => {
      assert.equal((await call("detect_corruption", { path: broken })).result.line, number + 1);
    },
    async () => {
      assert.equal((await call("scan_data", { path: `${number}` })).result.files[0].path, broken);
    },
    async () => {
      const sql = 'SELECT count(*), max(owner) FROM "table"';
      const { rows } = await call("run_query", { source: `${number}/table`, sql });
      assert.deepEqual(rows, [[number + 1, number]]);
    },
    async () => {
      const { data } = await call("repair_json", { schema: {}, instance_or_text: `[${number},]` });
      assert.deepEqual(data.repaired, [number]);
    },
    async () => {
      const code = `def filter_item(data):\n    return str(sum(data["a"]) + ${number})`;
      const { filter_id } = await (filter ??= call("register_filter", { code }));
      const args = { filter_id, file_path: files.path("audit/good.json") };
      assert.equal((await call("run_filter", args)).result_text, `${number + 3}`);
    },
    () =>
      assert.rejects(
        call("inspect_file", { path: `no-${number}.csv` }),
        RegExp(`no-${number}.csv`),
      ),
  ];
}

test("no reply is wrong, crossed or lost, memory is level, and the log has every call", async (t) => {
  const files = new Workspace(t);
  const server = await HttpServer.start(files);
  let calls = 0;
  const mixes = await Promise.all(
    Array.from({ length: 64 }, async (_, number) => {
      const client = await connect(files, revisions[number % revisions.length], server);
      /** @type {import("./support/calls.js").Call} */
      const counted = (tool, args) => {
        ++calls;
        return caller(client)(tool, args);
      };
      return mixedCalls(counted, files, number);
    }),
  );
  /** @param {number} milliseconds */
  const runFor = async (milliseconds) => {
    const end = Date.now() + milliseconds;
    await Promise.all(
      mixes.map(async (mix, number) => {
        for (let turn = 0; turn < mix.length || Date.now() < end; ++turn) {
          await mix[(number + turn) % mix.length]();
        }
      }),
    );
    return megabytesHeld(server.process.pid);
  };
  const early = await runFor(seconds * 250);
  const late = await runFor(seconds * 750);
  t.diagnostic(`${calls} calls; ${early.toFixed(1)} MB, then ${late.toFixed(1)} MB`);
  assert.ok(late > 0 && late < early * 1.25 + 10);

  assert.equal(await server.stop(), 0);
  assert.equal(files.loggedCalls().length, calls);
  files.run("log", "verify");
});
