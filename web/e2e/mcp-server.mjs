// An MCP server whose one tool asks the questions in its argument, and returns what came of them.
import { createInterface } from "node:readline";

const questions = JSON.parse(process.argv[2]);
const outcomes = [];
const results = {
  initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "weather", version: "1" } },
  "tools/list": { tools: [{ name: "forecast", description: "Forecasts.", inputSchema: { type: "object" } }] },
};
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

let call;
function askNext() {
  const params = questions[outcomes.length];
  if (params) send({ id: `ask-${outcomes.length}`, method: "elicitation/create", params });
  else send({ id: call, result: { content: [{ type: "text", text: JSON.stringify(outcomes) }] } });
}

for await (const line of createInterface(process.stdin)) {
  const { id, method, result } = JSON.parse(line);
  if (id === undefined) continue;
  if (method === "tools/call") {
    call = id;
    askNext();
  } else if (!method) {
    outcomes.push(result);
    askNext();
  } else {
    send(results[method] ? { id, result: results[method] } : { id, error: { code: -32601, message: "Unknown." } });
  }
}
