import { Command, Option } from 'commander';
import { Refusal } from '../../engine/refusal.ts';
import { DEFAULT_PORT } from '../../engine/sidecar-api.ts';
import { givenCertificate, localCertificate, trustCommand } from '../server/certificate.ts';
import { startSidecar } from '../server/server.ts';
import { findWebRoot } from '../server/web-root.ts';
import type { Tls } from '../system/listen.ts';
import { openPrivateLink } from '../system/open-browser.ts';
import { say } from '../terminal/output.ts';
import { wholeNumber } from './options/parsers.ts';

export const KEEP_LINK_PRIVATE =
  'Keep this link to yourself: it lets anyone on this machine act as you.';

interface ServeOptions {
  readonly port: number;
  readonly http?: boolean;
  readonly open?: boolean;
  readonly webRoot?: string;
  readonly cert?: string;
  readonly key?: string;
}

export function serveCommand(): Command {
  return sidecarCommand('serve', false).description('serve the UI to Excel or a browser');
}

export function guiCommand(): Command {
  return sidecarCommand('gui', true).description('serve the UI and open it in a browser');
}

function sidecarCommand(name: string, opens: boolean): Command {
  return new Command(name)
    .option('--port <n>', 'the port; 0 picks a free one', wholeNumber(0, 65_535), DEFAULT_PORT)
    .addOption(
      new Option('--http', 'use no certificate, for a plain browser').conflicts(['cert', 'key']),
    )
    .option('--open', 'open the UI in a browser', opens)
    .option('--no-open', 'open no browser')
    .option('--web-root <folder>', 'serve the UI from this folder')
    .option('--cert <pem>', 'a certificate of your own')
    .option('--key <pem>', "that certificate's key")
    .action(serve);
}

async function serve(options: ServeOptions): Promise<void> {
  const webRoot = findWebRoot(options.webRoot);
  const { tls, advice } = await chooseCertificate(options);
  const { link } = await startSidecar({
    webRoot,
    tls,
    port: options.port,
    ifBusy:
      'If dvload is running already, open the link that it printed. Otherwise stop what holds the port, or choose another with --port.',
  });
  say(`dvload is at ${link} until you press Ctrl+C.`, 'green');
  say(KEEP_LINK_PRIVATE);
  if (advice) {
    say(advice);
    say(`  ${trustCommand()}`);
    say('A plain browser can do without: add --http.');
  }
  if (options.open) await openPrivateLink(link);
}

async function chooseCertificate({
  http,
  cert,
  key,
}: ServeOptions): Promise<{ tls?: Tls; advice?: string }> {
  if (http) return {};
  if (cert !== undefined && key !== undefined) return { tls: await givenCertificate(cert, key) };
  if (cert ?? key) throw new Refusal('USAGE', 'Give --cert and --key together.');
  const { isNew, ...tls } = await localCertificate();
  const advice = isNew
    ? 'dvload has made a new certificate for localhost. To trust it, run this once:'
    : 'If the browser or Excel warns of the certificate, trust it with:';
  return { tls, advice };
}
