import "../app/polyfills";
import { showComputer } from "../api/computer";
import { mount } from "../app/mount";
import { Failure } from "../ui/State";
import { chooseComputer } from "./computers";
import { Pair } from "./Pair";
import { takeLinks } from "./pendingLink";

const computer = /^\/pair\/?$/.test(location.pathname) ? undefined : chooseComputer();
if (computer) {
  showComputer(computer);
  import("./app")
    .then(({ runApp }) => runApp(computer))
    .catch((error: Error) => mount(<Failure error={error} onRetry={() => location.reload()} />));
} else {
  takeLinks();
  mount(
    <main>
      <Pair />
    </main>,
  );
}
