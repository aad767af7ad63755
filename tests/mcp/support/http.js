// The real binary serving HTTP on a free loopback port.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";

import { assay } from "./workspace.js";

export const modern = "2026-07-28";
export const revisions = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", modern];
export const modernMeta = {
  "io.modelcontextprotocol/protocolVersion": modern,
  "io.modelcontextprotocol/clientCapabilities": {},
};

/**
 * @typedef {{policy?: string, env?: Record<string, string>, flags?: string[]}} Settings
 * @typedef {{method?: string, path?: string, headers?: Record<string, string>}} Options
 */

async function freePort() {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = /** @type {net.AddressInfo} */ (probe.address());
  await once(probe.close(), "close");
  return port;
}

export class HttpServer {
  /** @param {import("./workspace.js").Workspace} files @param {Settings} settings */
  static async start(files, settings = {}) {
    for (;;) {
      const server = new HttpServer(files, settings, await freePort());
      if (await server.says(" is serving ")) {
        return server;
      }
      // Another test may have taken the port meanwhile.
      if (!server.stderr.includes("already in use")) {
        throw new Error(server.stderr);
      }
    }
  }

  /** @param {import("./workspace.js").Workspace} files @param {Settings} settings @param {number} port */
  constructor(files, { policy = "", env = {}, flags = [] }, port) {
    const policyFile = path.join(files.home, "policy.toml");
    fs.writeFileSync(policyFile, policy);
    this.port = port;
    this.url = new URL(`http://127.0.0.1:${port}/mcp`);
    this.stderr = "";
    this.process = spawn(
      assay,
      ["serve", "-t", "http", "-p", `${port}`, "--policy", policyFile, ...files.grants, ...flags],
      { env: { ...files.env, LOG_LEVEL: "info", ...env }, stdio: ["ignore", "inherit", "pipe"] },
    );
    this.process.stderr.on("data", (text) => (this.stderr += text));
    this.ended = once(this.process, "close");
    files.closers.push(() => this.stop());
  }

  /** Waits for this in the log. False if the server ends first. @param {string} text */
  async says(text) {
    for (let running = true; running && !this.stderr.includes(text);) {
      const more = once(this.process.stderr, "data").then(() => true);
      running = await Promise.race([more, this.ended.then(() => false)]);
    }
    return this.stderr.includes(text);
  }

  /** @returns {Promise<number | null>} The exit status. */
  async stop() {
    this.process.kill("SIGTERM");
    return (await this.ended)[0];
  }

  /**
   * Gives the response as soon as its headers are there.
   * @param {unknown} body A string is sent as it is. @param {Options} options
   * @returns {Promise<http.IncomingMessage>}
   */
  async open(body, { method = "POST", path = "/mcp", headers = {} } = {}) {
    const usual = {
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
    };
    const options = { method, path, agent: false, headers: { ...usual, ...headers } };
    const request = http.request(this.url, options);
    request.end(typeof body === "string" ? body : JSON.stringify(body));
    return (await once(request, "response"))[0];
  }

  /** @param {unknown} body @param {Options} [options] */
  async send(body, options) {
    return readResponse(await this.open(body, options));
  }

  /** A connection that has sent these bytes. @param {string} bytes */
  async connect(bytes) {
    const socket = net.connect(this.port, "127.0.0.1").setEncoding("utf8");
    await once(socket, "connect");
    socket.write(bytes);
    return socket;
  }
}

/** @param {AsyncIterable<string>} stream */
export async function readAll(stream) {
  let text = "";
  for await (const part of stream) {
    text += part;
  }
  return text;
}

/** @param {http.IncomingMessage} response */
export async function readResponse(response) {
  const text = await readAll(response.setEncoding("utf8"));
  const bodies =
    response.headers["content-type"] === "text/event-stream"
      ? [...text.matchAll(/^data: (.*)\n\n/gm)].map((match) => match[1])
      : [text].filter(Boolean);
  const messages = bodies.map((body) => JSON.parse(body));
  return {
    status: response.statusCode,
    headers: response.headers,
    messages,
    last: messages.at(-1),
  };
}
