import { Command } from 'commander';
import { explainPort } from '../system/listen.ts';
import { say, sayJson } from '../terminal/output.ts';
import { wholeNumber } from './options/parsers.ts';

/** The example's mappings name this port. */
const DEFAULT_PORT = 44322;

export function sandboxCommand(): Command {
  return new Command('sandbox')
    .description('run a local stand-in for Dataverse, to rehearse with no tenant')
    .option('--port <n>', 'the port; 0 picks a free one', wholeNumber(0, 65_535), DEFAULT_PORT)
    .option('--json', 'print the address and the token as one JSON object')
    .action(sandbox);
}

async function sandbox({ port, json }: { port: number; json?: boolean }): Promise<void> {
  const { startSandbox } = await import('../sandbox/server.ts');
  const { url, token } = await startSandbox({ port }).catch(
    explainPort(port, 'Choose another with --port, or 0 for any free one.'),
  );
  if (json) return sayJson({ url, token });
  say(`The sandbox is listening on ${url}. Its records are gone when it stops (Ctrl+C).`, 'green');
  say(`In another terminal, set DVLOAD_ACCESS_TOKEN to ${token}`);
  say(`and run: dvload run <mapping> -w <file> --env ${url}`);
}
