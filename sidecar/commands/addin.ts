import { Command } from 'commander';
import manifestBytes from '../../manifest.xml?bytes';
import { registerAddin, removeAddin } from '../excel/addin.ts';
import { localCertificate, trustCommand } from '../server/certificate.ts';
import { say } from '../terminal/output.ts';

const manifest = new TextDecoder().decode(manifestBytes);

export function addinCommand(): Command {
  const addin = new Command('addin').description("add dvload's pane to Excel, or take it away");
  addin.command('start').description('register the add-in for this user').action(start);
  addin.command('stop').description('remove the add-in').action(stop);
  return addin;
}

async function start(): Promise<void> {
  const { file, registered } = await registerAddin(manifest);
  await localCertificate();
  say(
    registered
      ? 'The add-in is registered.'
      : 'Desktop Excel runs only on Windows and macOS, so nothing was registered.',
    'bold',
  );
  say(`1. Trust dvload's certificate, once:\n     ${trustCommand()}`);
  say('2. Run "dvload serve", and leave it running.');
  if (registered)
    say(
      '3. Restart Excel, and choose dvload under Home, Add-ins. Its button is then on the Data tab.',
    );
  say(
    `${registered ? 'For' : '3. In'} Excel on the web, choose Home, Add-ins, More Settings, Upload My Add-in, and give it ${file}`,
  );
}

async function stop(): Promise<void> {
  await removeAddin(manifest);
  say('The add-in is removed. Excel forgets it when it restarts.');
}
