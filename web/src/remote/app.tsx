import { Route } from "wouter";
import { run } from "../app/run";
import { Computers } from "./ComputerList";
import { findComputer, type Paired, useComputers } from "./computers";
import { DisconnectReason, NeverConnected, Revoked } from "./Disconnected";
import { DownloadList } from "./files/DownloadList";
import { KeepPairing } from "./KeepPairing";
import { deviceKey } from "./key";
import { RemoteTransport } from "./transport";

export async function runApp(computer: Paired): Promise<void> {
  useComputers.subscribe(() => {
    if (!findComputer(computer.id)) location.replace("/"); // It was forgotten, perhaps in another tab.
  });
  const transport = new RemoteTransport(() => (findComputer(computer.id) ?? computer).address, await deviceKey());
  run(transport, {
    offline: (
      <span>
        <DisconnectReason computer={computer} /> Reconnecting…
      </span>
    ),
    neverConnected: <NeverConnected computer={computer} />,
    signedOut: <Revoked computer={computer} />,
    notices: (
      <>
        <KeepPairing />
        <DownloadList />
      </>
    ),
    routes: <Route path="/computers" component={Computers} />,
  });
}
