// The second official client, which needs Node 20.
import assert from "node:assert/strict";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { modern } from "./http.js";

/**
 * @param {import("./workspace.js").Workspace} files
 * @param {string} revision
 * @param {import("./http.js").HttpServer} [server] Without one, the client starts its own on stdio.
 */
export async function connect(files, revision, server) {
  const client = new Client(
    { name: "test", version: "1" },
    revision === modern
      ? { versionNegotiation: { mode: "auto" } }
      : { supportedProtocolVersions: [revision] },
  );
  await client.connect(
    server
      ? new StreamableHTTPClientTransport(server.url)
      : new StdioClientTransport(files.stdio()),
  );
  files.closers.push(() => client.close());
  assert.equal(client.getNegotiatedProtocolVersion(), revision);
  return client;
}
