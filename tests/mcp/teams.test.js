// Several clients of one HTTP server: what each may see, reloading, and what the log says of them.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { HttpServer, readResponse } from "./support/http.js";
import { Workspace } from "./support/workspace.js";

/** @param {string} method @param {object} [params] */
const request = (method, params) => ({ jsonrpc: "2.0", id: 0, method, params });
const wholeFile = { code: "def filter_item(data):\n    return json.dumps(data)" };

/** @param {string[]} folders */
const roots = (...folders) => folders.map((name) => `[[roots]]\npath = 'data/${name}'\n`).join("");

class Team {
  /** Sales may not see salaries, nor anything in hr/. @param {import("node:test").TestContext} t */
  static async start(t) {
    const team = new Team(new Workspace(t));
    team.server = await HttpServer.start(team.files, { policy: team.policy("hr", "sales") });
    return team;
  }

  /** @param {Workspace} files */
  constructor(files) {
    this.files = files;
    /** @type {any} */
    this.server = null;
    /** @type {Record<string, {token: string, token_sha256: string}>} */
    this.tokens = {};
    files.write("hr/reviews.csv", "id,verdict\n1,HR-ONLY\n");
    files.write("sales/deals.csv", "id,deal\n1,SALES-ONLY\n");
    files.write("shared/staff.csv", "id,email,salary\n1,ann@example.com,987654\n");
    this.write("hr.toml", roots("hr", "shared"));
    this.write("sales.toml", `mask.fields = ['salary']\n${roots("sales", "shared")}`);
  }

  /** @param {string} name @param {string} text */
  write(name, text) {
    fs.writeFileSync(path.join(this.files.home, name), text);
  }

  /** @param {string[]} names */
  policy(...names) {
    const entries = names.map((name) => {
      this.tokens[name] ??= JSON.parse(this.files.run("token", name, "--format", "json"));
      const hash = this.tokens[name].token_sha256;
      return `[[server.clients]]\nname = '${name}'\ntoken_sha256 = '${hash}'\npolicy = '${name}.toml'\n`;
    });
    return `version = 2\n${entries.join("")}`;
  }

  /** @param {string} name */
  headers(name) {
    return { Authorization: `Bearer ${this.tokens[name].token}` };
  }

  /** A function that calls a tool as this client, and gives the text. @param {string} name */
  async caller(name) {
    const client = new Client({ name: `${name}-app`, version: "1" });
    const requestInit = { headers: this.headers(name) };
    await client.connect(new StreamableHTTPClientTransport(this.server.url, { requestInit }));
    this.files.closers.push(() => client.close());
    /** @param {string} tool @param {Record<string, unknown>} args @returns {Promise<string>} */
    return async (tool, args = {}) =>
      /** @type {any} */ (await client.callTool({ name: tool, arguments: args })).content[0].text;
  }

  /** @param {string} name */
  startEndless(name) {
    this.files.endlessCall();
    fs.renameSync(this.files.path("endless.bin"), this.files.path(`${name}/endless.bin`));
    const params = { name: "inspect_file", arguments: { path: "endless.bin" } };
    return this.server.open(request("tools/call", { ...params, _meta: { progressToken: "p" } }), {
      headers: this.headers(name),
    });
  }

  /** @param {Record<string, string>} headers */
  async status(headers) {
    return (await this.server.send(request("ping"), { headers })).status;
  }

  /** Gives what the server then says. @param {string} [policy] */
  async reload(policy) {
    if (policy !== undefined) {
      this.write("policy.toml", policy);
    }
    this.server.stderr = "";
    this.server.process.kill("SIGHUP");
    assert.ok(await this.server.says("reloaded"));
    return this.server.stderr;
  }

  /** @param {string[]} flags @returns {any[]} */
  logged(...flags) {
    return JSON.parse(this.files.run("log", "show", "--format", "json", ...flags)).entries;
  }
}

test("neither client gets the other's files, by any tool", async (t) => {
  const team = await Team.start(t);
  const [hr, sales] = [await team.caller("hr"), await team.caller("sales")];
  for (const [owner, other, name, secret] of /** @type {const} */ ([
    [hr, sales, "hr/reviews.csv", /HR-ONLY/],
    [sales, hr, "sales/deals.csv", /SALES-ONLY/],
  ])) {
    const file = team.files.path(name);
    const table = path.basename(name, ".csv");
    const sql = `SELECT * FROM ${table}`;
    // The owner goes first, so that every cache holds the file.
    const own = JSON.parse(await owner("register_filter", wholeFile)).filter_id;
    assert.match(await owner("run_query", { sql, source: file }), secret);
    assert.match(await owner("run_filter", { filter_id: own, file_path: file }), secret);

    const shared = team.files.path("shared/staff.csv");
    assert.match(await other("run_filter", { filter_id: own, file_path: shared }), /unknown/i);
    const filter_id = JSON.parse(await other("register_filter", wholeFile)).filter_id;
    for (const spelled of [file, `../${name}`]) {
      for (const [tool, args] of /** @type {const} */ ([
        ["run_query", { sql, source: spelled }],
        ["profile_table", { source: spelled }],
        ["run_filter", { filter_id, file_path: spelled }],
        ["inspect_file", { path: spelled }],
        ["compare_versions", { left_path: shared, right_path: spelled }],
        ["scan_data", { path: path.dirname(spelled) }],
      ])) {
        assert.match(await other(tool, args), /outside the roots|no source/, tool);
      }
    }
    assert.doesNotMatch(await other("run_query", { sql, source: table }), secret);
    assert.doesNotMatch(await other("run_query", { sql, source: `../*/${table}.csv` }), secret);
    assert.ok(!(await other("list_sources")).includes(table));
  }
});

test("a schema of one client cannot refer to the other's files", async (t) => {
  const team = await Team.start(t);
  const secret = team.files.write("hr/secret.json", '{"const": "HR-ONLY"}');
  // The folder of a policy with a schema is one that workers may read.
  team.write("rule.json", '{"type": "object"}');
  const rule = "[[files]]\nmatch = '*.json'\nschema = 'rule.json'\n";
  assert.match(await team.reload(team.policy("hr", "sales") + rule), /was reloaded/);
  const sales = await team.caller("sales");
  const schema = { $ref: `file://${secret}` };
  const reference = { resource: "../hr/reviews.csv", fields: "id" };
  const keyed = { fields: [{ name: "id" }], foreignKeys: [{ fields: "id", reference }] };
  team.files.write("sales/ref.json", JSON.stringify(schema));
  team.files.write("sales/keyed.json", JSON.stringify(keyed));
  const answers = [
    await sales("validate_json", { schema, instance: 1 }),
    await sales("inspect_file", { path: "keyed.json", schema_path: "ref.json" }),
    await sales("inspect_file", { path: "deals.csv", schema_path: "keyed.json" }),
  ];
  assert.doesNotMatch(answers.join(), /HR-ONLY/);
  assert.deepEqual(team.logged("--who", "sales", "--file", team.files.path("hr")), []);
});

test("a shared file is masked for each by its own policy, with tokens of its own", async (t) => {
  const team = await Team.start(t);
  const file_path = team.files.path("shared/staff.csv");
  const tokens = new Set();
  for (const name of ["hr", "sales", "hr"]) {
    const call = await team.caller(name);
    const { filter_id } = JSON.parse(await call("register_filter", wholeFile));
    const rows = await call("run_query", { sql: "SELECT * FROM staff", source: "staff" });
    tokens.add(JSON.parse(rows).rows[0][1]);
    for (const text of [
      rows,
      await call("run_filter", { filter_id, file_path }),
      await call("profile_table", { source: "staff" }),
    ]) {
      assert.equal(text.includes("987654"), name === "hr", text);
    }
  }
  assert.equal(tokens.size, 2);
});

test("a cursor gives nothing of another client's listing", async (t) => {
  const team = await Team.start(t);
  team.write("sales.toml", `${roots("shared")}exclude = ['z*']`);
  await team.reload();
  for (let number = 0; number < 300; ++number) {
    team.files.write(`shared/z${number}.json`, "1");
  }
  const [hr, sales] = [await team.caller("hr"), await team.caller("sales")];
  const folder = team.files.path("shared");
  const { cursor } = JSON.parse(await hr("scan_data", { path: folder })).result;
  assert.match(await sales("scan_data", { path: folder, cursor }), /stale/);
  assert.match(await hr("scan_data", { path: folder, cursor }), /z\d+\.json/);
});

test("a session is of no use with another token", async (t) => {
  const team = await Team.start(t);
  const initialize = request("initialize", { protocolVersion: "2025-11-25" });
  const opened = await team.server.send(initialize, { headers: team.headers("hr") });
  const session = { "Mcp-Session-Id": opened.headers["mcp-session-id"] };
  const headers = { ...session, ...team.headers("sales") };
  assert.equal(await team.status(headers), 404);
  assert.equal((await team.server.send("", { method: "DELETE", headers })).status, 404);
  assert.equal(await team.status(session), 401);
  assert.equal(await team.status({ ...session, ...team.headers("hr") }), 200);
});

test("a reload ends the calls of a revoked client, and leaves the others be", async (t) => {
  const team = await Team.start(t);
  const hr = await team.caller("hr");
  const { filter_id } = JSON.parse(await hr("register_filter", wholeFile));
  const [kept, revoked] = [await team.startEndless("hr"), await team.startEndless("sales")];

  await team.reload(team.policy("hr"));
  assert.match((await readResponse(revoked)).last.result.content[0].text, /no longer valid/);
  assert.equal(await team.status(team.headers("sales")), 401);
  assert.match(await hr("run_filter", { filter_id, file_path: "reviews.csv" }), /HR-ONLY/);

  team.write("hr.toml", `mask.fields = ['verdict']\n${roots("hr")}`);
  await team.reload();
  assert.match((await readResponse(kept)).last.result.content[0].text, /the policy changed/);
  const rows = await hr("run_query", { sql: "SELECT * FROM reviews", source: "reviews" });
  assert.match(rows, /tok_/);
  assert.doesNotMatch(rows, /HR-ONLY/);

  await team.reload(team.policy());
  assert.equal(await team.status(team.headers("hr")), 401);
  assert.equal(await team.status({}), 401);
});

test("a bad policy leaves the old one in force, and says why", async (t) => {
  const team = await Team.start(t);
  const good = team.policy("hr", "sales");
  team.tokens.wide = team.tokens.sales;
  team.write("wide.toml", "[[roots]]\npath = '.'");
  for (const [policy, reason] of /** @type {const} */ ([
    ["version = ", /policy\.toml:1/],
    [`limits.max_row = 1\n${good}`, /unknown key/],
    [team.policy("wide"), /wide\.toml:1: .* not inside a root/],
    [team.policy("sales", "wide"), /two clients have this token/],
    [`${good}[server]\nmax_calls = 5`, /restart the server/],
    [`${good}[[files]]\nmatch = '*'\nseverity.nonsense = 'error'`, /nonsense/],
  ])) {
    const said = await team.reload(policy);
    assert.match(said, /not reloaded/);
    assert.match(said, reason);
    assert.equal(await team.status(team.headers("hr")), 200);
  }
  assert.equal(team.logged().filter((entry) => entry.tool === "(reload)").length, 6);
});

test("no client writes the policy of another, even of one that a reload brings", async (t) => {
  const team = await Team.start(t);
  team.write("hr.toml", "limits.max_rows = 9");
  await team.reload();
  const file = team.files.write("late.json", "limits.max_rows = 9");
  await team.reload(team.policy("hr", "late").replace("late.toml", "data/late.json"));
  const hr = await team.caller("hr");
  const args = { sql: "SELECT 1", source: "orders", path: file, overwrite: true };
  assert.match(await hr("export_query", args), /no tool writes a policy/);
});

test("the log says who read what, and counts the refused tokens that it leaves out", async (t) => {
  const team = await Team.start(t);
  for (const name of ["hr", "sales"]) {
    await (
      await team.caller(name)
    )("run_query", { sql: "FROM staff", source: "staff" });
  }
  for (let count = 0; count < 50; ++count) {
    assert.equal(await team.status({ Authorization: `Bearer ${"wrong".repeat(8)}` }), 401);
  }
  await team.server.stop();

  assert.equal(team.logged("--since", "7d", "--file", "staff.csv").length, 2);
  const [{ who, read }, ...others] = team.logged("--who", "sales");
  assert.deepEqual(others, []);
  assert.deepEqual(
    { ...who, user: typeof who.user },
    {
      user: "string",
      client: "sales-app",
      token: "sales",
      address: "127.0.0.1",
    },
  );
  assert.deepEqual(read, [{ source: team.files.path("shared/staff.csv"), tables: ["staff"] }]);

  const refused = team.logged().filter((entry) => entry.tool === "(token)");
  assert.deepEqual(
    refused.map((entry) => entry.args.requests),
    [...Array(10).fill(1), 40],
  );
  assert.equal(refused[0].who.address, "127.0.0.1");
  assert.doesNotMatch(fs.readFileSync(team.files.log, "utf8"), /wrongwrong|assay_[0-9a-f]/);
});

test("a client with the core tools has a short list, and can call the rest", async (t) => {
  const team = await Team.start(t);
  team.write("sales.toml", "server.tools = 'core'");
  team.write("hr.toml", "server.tools = 'core'\ndeny = ['tables']");
  await team.reload();
  /** @param {string} name @returns {Promise<string[]>} */
  const listed = async (name) => {
    const reply = await team.server.send(request("tools/list"), { headers: team.headers(name) });
    return reply.last.result.tools.map((/** @type {any} */ tool) => tool.name);
  };
  const profilers = /^profile|stats/;
  const core = await listed("sales");
  assert.equal(core.length, 17);
  assert.deepEqual(
    core.filter((name) => profilers.test(name)),
    ["profile_table"],
  );
  assert.deepEqual(
    (await listed("hr")).filter((name) => profilers.test(name)),
    ["profile_dataset"],
  );
  const sales = await team.caller("sales");
  assert.match(await sales("preview_table", { source: "sales/deals.csv" }), /SALES-ONLY/);
});

test("the printed configuration asks for a token if the policy has clients", (t) => {
  const team = new Team(new Workspace(t));
  team.write("hr.toml", "limits.max_rows = 9");
  team.write("team.toml", team.policy("hr"));
  const flags = ["--policy", path.join(team.files.home, "team.toml"), "--transport", "http"];
  assert.match(team.files.run("serve", ...flags, "--print-config", "cursor"), /Bearer/);
});

test("a client's token cannot be the server's own too", async (t) => {
  const team = new Team(new Workspace(t));
  const policy = team.policy("hr");
  const env = { ASSAY_TOKEN: team.tokens.hr.token };
  await assert.rejects(HttpServer.start(team.files, { policy, env }), /also the server's own/);
});
