import { Argument, Command } from 'commander';
import { storeTelemetryChoice, telemetryState } from '../telemetry/consent.ts';
import { say } from '../terminal/output.ts';

export function telemetryCommand(): Command {
  return new Command('telemetry')
    .description('show whether runs are reported, or turn that on or off')
    .addArgument(new Argument('[choice]', 'the choice to store').choices(['on', 'off']))
    .action(telemetry);
}

async function telemetry(choice: 'on' | 'off' | undefined): Promise<void> {
  if (choice) await storeTelemetryChoice(choice === 'on');
  const { on, why } = await telemetryState();
  if (choice === 'on' && !on) say(`Your choice is stored, but telemetry stays off. ${why}`);
  else say(`Telemetry is ${on ? 'on' : 'off'}. ${why}`);
}
