import "./app/polyfills";
import { KeyRound } from "lucide-react";
import { LocalTransport } from "./api/local";
import { watchDevices } from "./app/devices";
import { NewPairings } from "./app/NewPairings";
import { run } from "./app/run";
import { CommandLine } from "./ui/Copy";
import { Empty } from "./ui/State";

run(new LocalTransport(), {
  offline: "Connection lost. Reconnecting…",
  notices: <NewPairings />,
  signedOut: (
    <Empty icon={KeyRound} title="Sign in with a new link">
      <p>A link works once, and a sign-in lasts until Homebase stops. Run this on the computer where it runs:</p>
      <CommandLine>homebase open</CommandLine>
    </Empty>
  ),
});
watchDevices();
