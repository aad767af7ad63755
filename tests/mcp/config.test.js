// `serve --print-config`, and the settings of HTTP as it shows them. Nothing here opens a port.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { caller } from "./support/calls.js";
import { Workspace, assay } from "./support/workspace.js";

const awkward = `it's a "$dir" \`x\` é:1`;
const token = "0123456789-only-for-this-test";

/** @param {Workspace} files @param {string} client @param {string[]} flags */
const printed = (files, client, ...flags) => files.run("serve", "--print-config", client, ...flags);

/** The arguments that a shell gives `claude`. @param {string} line */
function shellWords(line) {
  const script = `claude() { printf '%s\\0' "$@"; }; ${line}`;
  const options = { env: { ASSAY_TOKEN: token }, encoding: /** @type {const} */ ("utf8") };
  return execFileSync("/bin/sh", ["-c", script], options).split("\0").slice(0, -1);
}

test("each entry starts this server from any folder", async (t) => {
  const files = new Workspace(t);
  files.write(`${awkward}/a.json`, "[]");
  files.write("team.toml", "limits.timeout_ms = 9000");
  Object.assign(files.env, { DATABRIDGE_MASK: "a, b", DATABRIDGE_AUDIT_LOG: "my log" });
  const flags = ["--root", `data/${awkward}`, "--policy", "data/team.toml"];
  const command = fs.realpathSync(assay);
  const args = [
    ...["serve", "--policy", files.path("team.toml")],
    ...["--root", files.path(awkward), "--log-level", "warn"],
  ];
  const log = `${files.home}/my log`;
  const entry = { command, args, env: { DATABRIDGE_MASK: "a,b", DATABRIDGE_AUDIT_LOG: log } };
  for (const client of ["claude-desktop", "cursor"]) {
    assert.deepEqual(JSON.parse(printed(files, client, ...flags)), {
      mcpServers: { assay: entry },
    });
  }
  assert.deepEqual(JSON.parse(printed(files, "vscode", ...flags)), {
    servers: { assay: { type: "stdio", ...entry } },
  });
  assert.deepEqual(shellWords(printed(files, "claude-code", ...flags)), [
    ...["mcp", "add", "assay", "--env", "DATABRIDGE_MASK=a,b"],
    ...["--env", `DATABRIDGE_AUDIT_LOG=${log}`, "--", command, ...args],
  ]);

  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ ...entry, cwd: "/" }));
  files.closers.push(() => client.close());
  assert.equal((await caller(client)("detect_corruption", { path: "a.json" })).result.valid, true);
});

test("npx starts the package's file, and never a name from a registry", (t) => {
  const files = new Workspace(t);
  const file = files.write("assay-1.tgz", "");
  /** @param {string[]} flags */
  const entry = (...flags) => JSON.parse(printed(files, "cursor", ...flags)).mcpServers.assay;
  const { command, args } = entry("--npx", "data/assay-1.tgz");
  assert.deepEqual(
    [command, ...args.slice(0, 6)],
    ["npx", "--yes", "--package", file, "--", "assay", "serve"],
  );
  assert.throws(() => entry("--npx", "assay"), /assay-VERSION\.tgz/);
  assert.throws(() => entry("--npx", file, "--docker", "assay"), /not both/);
  assert.throws(() => entry("--npx", file, "-t", "http"), /stdio/);
  assert.throws(() => files.run("serve", "--npx", file), /--print-config/);
});

test("a container gets what the policy names, and writes only where that allows", (t) => {
  const files = new Workspace(t);
  files.write('a,"b"/a.json', "[]");
  files.write("schemas/s.json", "{}");
  const policy = files.write(
    "team.toml",
    `roots = [{path = "audit", access = ["files"]}]
     files = [{match = "*.json", schema = "schemas/s.json"}]`,
  );
  const flags = ["--docker", "assay", "--policy", policy, "--root", files.path('a,"b"')];
  const { command, args, env } = JSON.parse(printed(files, "cursor", ...flags)).mcpServers.assay;
  /** @param {string} path */
  const mount = (path, mode = "") => ["--mount", `type=bind,source=${path},target=${path}${mode}`];
  const quoted = files.path('a,""b""');
  assert.deepEqual([command, env], ["docker", undefined]);
  assert.deepEqual(args.slice(0, args.indexOf("serve")), [
    ...["run", "--rm", "--interactive", "--pull", "never"],
    ...["--user", `${process.getuid?.()}:${process.getgid?.()}`, "--env", `HOME=${files.home}`],
    ...["--volume", "assay-state:/state"],
    ...mount(files.home),
    ...["--mount", `type=bind,"source=${quoted}","target=${quoted}"`],
    ...["audit", "schemas", "team.toml"].flatMap((name) => mount(files.path(name), ",readonly")),
    ...["--env", `DATABRIDGE_AUDIT_LOG=${files.log}`, "assay"],
  ]);
});

test("the address comes from the flag, else the variable, else the transport", (t) => {
  const files = new Workspace(t);
  /** @param {string[]} flags */
  const url = (...flags) => JSON.parse(printed(files, "cursor", ...flags)).mcpServers.assay.url;
  assert.equal(url("-t", "http"), "http://127.0.0.1:3000/mcp");
  assert.equal(url("--transport", "streamable-http"), "http://127.0.0.1:8000/mcp");
  Object.assign(files.env, { TRANSPORT: "streamable-http", PORT: "3000", HOST: "127.0.0.2" });
  assert.equal(url(), "http://127.0.0.2:3000/mcp");
  assert.equal(url("-p", "81", "-H", "::1"), "http://[::1]:81/mcp");
  assert.throws(() => url("-p", "65536"), /--port.*65535/);
  assert.throws(() => url("-t", "sse"), /streamable-http/);
  assert.throws(() => printed(files, "claude-desktop"), /stdio/);
});

test("other machines need a good token, which no entry holds", (t) => {
  const files = new Workspace(t);
  const open = ["-t", "http", "-H", "0.0.0.0"];
  const proxied = files.write("proxied.toml", 'server.allowed_hosts = ["data.example"]');
  assert.throws(() => printed(files, "cursor", ...open), /needs a bearer token/);
  assert.throws(
    () => printed(files, "cursor", "-t", "http", "--policy", proxied),
    /needs a bearer/,
  );
  for (const weak of ["", "short"]) {
    const flags = ["-t", "http", "--token-file", files.write("token", weak)];
    assert.throws(() => printed(files, "cursor", ...flags), /16 or more/);
  }
  Object.assign(files.env, { ASSAY_TOKEN: token });
  for (const client of ["claude-code", "vscode", "cursor"]) {
    assert.match(printed(files, client, ...open), /Bearer \$\{/);
    assert.ok(!printed(files, client, ...open).includes(token));
  }
  const header = shellWords(printed(files, "claude-code", ...open)).at(-1);
  assert.equal(header, `Authorization: Bearer ${token}`);
});
