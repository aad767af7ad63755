// The packages that `./dev package` has made, and running other programs on them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { caller, checks } from "../support/calls.js";

export const repository = path.resolve(fileURLToPath(import.meta.url), "../../../..");

const [, version] =
  fs.readFileSync(`${repository}/CMakeLists.txt`, "utf8").match(/Assay VERSION (\S+)/) ?? [];
export const tarball = `${repository}/build/assay-${version}-linux-x86_64.tar.gz`;
export const bundle = `${repository}/build/assay-${version}-linux-x86_64.mcpb`;
export const npmPackage = `${repository}/build/assay-${version}.tgz`;
export const deb = `${repository}/build/assay_${version}_amd64.deb`;

/**
 * The output of a command, which must end with `status`.
 * @param {string[]} words @param {import("node:child_process").SpawnSyncOptions} options
 */
export function run([program, ...args], options = {}, status = 0) {
  const ended = spawnSync(program, args, { ...options, encoding: "utf8", maxBuffer: 2 ** 26 });
  const output = ended.error?.message ?? ended.stdout + ended.stderr;
  assert.equal(ended.status, status, `${program} ${args.join(" ")}\n${output}`);
  return ended.stdout;
}

/** Unpacks the tarball, and gives its prefix. @param {string} folder */
export function unpack(folder) {
  run(["tar", "-xzf", tarball, "-C", folder]);
  const prefix = path.join(folder, "moved here");
  fs.renameSync(path.join(folder, path.basename(tarball, ".tar.gz")), prefix);
  return prefix;
}

/**
 * Starts a server as a client's entry says.
 * @param {import("../support/workspace.js").Workspace} files
 * @param {{command: string, args: string[], env?: Record<string, string>}} entry
 */
export async function start(files, entry) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport(entry), { timeout: 300_000 });
  files.closers.push(() => client.close());
  return client;
}

/**
 * Uses a format's plugin, DuckDB and Python, which a package could each have left out.
 * @param {Client} client @param {import("../support/workspace.js").Workspace} files
 */
export async function useEachPart(client, files) {
  for (const tool of ["scan_data", "run_query", "run_filter"]) {
    await checks[tool](caller(client), files);
  }
}
