// Replies, checked against the published JSON Schema of each revision.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";

import { HttpServer, modern, modernMeta, revisions } from "./support/http.js";
import { Workspace } from "./support/workspace.js";

const folder = new URL("../../../shared/spec/mcp-schema/", import.meta.url);
const skip = !fs.existsSync(folder) && "skipped: there is no ../shared/spec/mcp-schema";

/** @param {string} revision @returns {(definition: string, value: unknown) => void} */
function checker(revision) {
  const schema = JSON.parse(fs.readFileSync(new URL(`${revision}.json`, folder), "utf8"));
  const ajv = new (schema.$defs ? Ajv2020 : Ajv)({ strict: false, validateFormats: false });
  ajv.addSchema(schema, "mcp");
  return (definition, value) => {
    const fits = ajv.validate(
      `mcp#/${schema.$defs ? "$defs" : "definitions"}/${definition}`,
      value,
    );
    assert.ok(fits, `${definition}: ${ajv.errorsText()}`);
  };
}

for (const revision of revisions) {
  test(revision, { skip }, async (t) => {
    const files = new Workspace(t);
    const server = await HttpServer.start(files, { policy: "limits.timeout_ms = 1000" });
    const check = checker(revision);
    const meta = revision === modern ? modernMeta : {};
    /** @type {[string | null, string, Record<string, unknown>][]} */
    const cases = [
      revision === modern
        ? ["DiscoverResult", "server/discover", {}]
        : ["InitializeResult", "initialize", { protocolVersion: revision }],
      ["ListToolsResult", "tools/list", {}],
      ["ListPromptsResult", "prompts/list", {}],
      [
        "GetPromptResult",
        "prompts/get",
        { name: "audit-data-directory", arguments: { path: "." } },
      ],
      ["CallToolResult", "tools/call", { name: "scan_data", arguments: { path: "audit" } }],
      ["CallToolResult", "tools/call", files.endlessCall()],
      [null, "no/such", {}],
    ];
    for (const [result, method, params] of cases) {
      const headers = {
        "MCP-Protocol-Version": revision,
        "Mcp-Method": method,
        "Mcp-Name": String(params.name),
      };
      const _meta = { ...meta, progressToken: 1 };
      const body = { jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } };
      const { messages, last } = await server.send(body, { headers });
      messages.forEach((message) => check("JSONRPCMessage", message));
      messages.slice(0, -1).forEach((message) => check("ProgressNotification", message));
      if (result) {
        check(result, last.result);
      }
    }
  });
}
