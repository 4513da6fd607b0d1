import { connect } from "../api/client";
import type { Transport } from "../api/transport";
import { deliverUnsent } from "../composer/unsent";
import { receiveNotices } from "../push/notices";
import { watchSessions } from "../sessions/store";
import { App, type AppSlots } from "./App";
import { mount } from "./mount";

export function run(transport: Transport, slots: AppSlots): void {
  connect(transport);
  watchSessions();
  deliverUnsent();
  receiveNotices();
  mount(<App {...slots} />);
}
