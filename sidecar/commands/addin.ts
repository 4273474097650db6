import { Command } from 'commander';
import { registerAddin, removeAddin } from '../excel/addin.ts';
import { localCertificate, trustCommand } from '../server/certificate.ts';
import { say } from '../terminal/output.ts';

export function addinCommand(manifestBytes: Uint8Array): Command {
  const manifest = new TextDecoder().decode(manifestBytes);
  const addin = new Command('addin').description("add dvload's pane to Excel, or take it away");
  addin
    .command('start')
    .description('register the add-in for this user')
    .action(() => start(manifest));
  addin
    .command('stop')
    .description('remove the add-in')
    .action(() => stop(manifest));
  return addin;
}

async function start(manifest: string): Promise<void> {
  const { file, registered } = await registerAddin(manifest);
  await localCertificate();
  say(
    registered
      ? 'The add-in is registered.'
      : 'Desktop Excel runs only on Windows and macOS, so nothing was registered.',
    'bold',
  );
  say("1. Trust dvload's certificate, once:");
  say(`     ${trustCommand()}`);
  say('2. Run "dvload serve", and leave it running.');
  if (registered)
    say(
      '3. Restart Excel, and choose dvload under Home, Add-ins. Its button is then on the Data tab.',
    );
  say(
    `${registered ? 'For' : '3. In'} Excel on the web, choose Home, Add-ins, More Settings, Upload My Add-in, and give it ${file}`,
  );
  say('Keep that file to yourself: it holds the secret that lets the pane act as you.');
}

async function stop(manifest: string): Promise<void> {
  await removeAddin(manifest);
  say('The add-in is removed. Excel forgets it when it restarts.');
}
