import { Route } from "wouter";
import { run } from "../app/run";
import { Reason, Revoked, Unreached } from "./Away";
import { Computers } from "./ComputerList";
import { findComputer, type Paired, useComputers } from "./computers";
import { DownloadList } from "./files/DownloadList";
import { KeepPairing } from "./KeepPairing";
import { deviceKey } from "./key";
import { RemoteTransport } from "./transport";

export async function runApp(computer: Paired): Promise<void> {
  useComputers.subscribe(() => findComputer(computer.id) ?? location.replace("/"));
  const transport = new RemoteTransport(() => (findComputer(computer.id) ?? computer).address, await deviceKey());
  run(transport, {
    offline: (
      <span>
        <Reason computer={computer} /> Reconnecting…
      </span>
    ),
    unreached: <Unreached computer={computer} />,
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
