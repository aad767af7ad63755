// The first official client, which knows only the handshake.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { HttpServer } from "./support/http.js";
import { exercise } from "./support/suite.js";
import { Workspace } from "./support/workspace.js";

/** @param {Workspace} files */
async function overHttp(files) {
  const token = "a-token-for-this-test";
  const server = await HttpServer.start(files, { env: { ASSAY_TOKEN: token } });
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  return new StreamableHTTPClientTransport(server.url, { requestInit });
}

for (const transport of ["stdio", "HTTP"]) {
  test(transport, async (t) => {
    const files = new Workspace(t);
    const client = new Client({ name: "test", version: "1" });
    await client.connect(
      transport === "stdio" ? new StdioClientTransport(files.stdio()) : await overHttp(files),
    );
    files.closers.push(() => client.close());
    assert.equal(client.getServerVersion()?.name, "assay");
    assert.deepEqual(await client.ping(), {});
    await exercise(t, client, files);
  });
}
