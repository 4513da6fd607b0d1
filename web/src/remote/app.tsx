import { run } from "../app/run";
import { findComputer, type Paired } from "./computers";
import { DownloadList } from "./files/DownloadList";
import { deviceKey } from "./key";
import { RemoteTransport } from "./transport";

export async function runApp(computer: Paired): Promise<void> {
  const transport = new RemoteTransport(() => (findComputer(computer.id) ?? computer).address, await deviceKey());
  run(transport, {
    offline: "Connection lost. Reconnecting…",
    signedOut: "This device is no longer paired.",
    notices: <DownloadList />,
  });
}
