import { computer } from "../api/computer";
import { Cards, Page, Section } from "../app/Page";
import { Notifications } from "../push/Notifications";
import { LinkButton } from "../ui/Button";
import { type Option, Select } from "../ui/Field";
import { type Theme, useTheme } from "../ui/theme";
import { Entry } from "./Entry";
import { Health } from "./Health";
import { Profiles } from "./Profiles";
import { Projects } from "./Projects";
import { RemoteAccess } from "./RemoteAccess";
import { Storage } from "./Storage";
import { Usage } from "./Usage";

const themes: Option<Theme>[] = [
  { value: "system", label: "As the system" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

export default function Settings() {
  const { theme } = useTheme();
  return (
    <Page title="Settings">
      {computer ? <ShownComputer name={computer.name} /> : <RemoteAccess />}
      <Profiles />
      <Notifications />
      <Usage />
      <Projects />
      <Storage />
      <Health />
      <Section title="Theme">
        <Select aria-label="Theme" value={theme} options={themes} onChange={(theme) => useTheme.setState({ theme })} />
      </Section>
    </Page>
  );
}

function ShownComputer({ name }: { name: string }) {
  return (
    <Section title="Computer">
      <Cards>
        <Entry title={name} detail="Other devices are paired and revoked on the computer itself.">
          <LinkButton href="/computers">Computers</LinkButton>
        </Entry>
      </Cards>
    </Section>
  );
}
