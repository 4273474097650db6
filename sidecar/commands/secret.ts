import { Command } from 'commander';
import { sidecarSecret } from '../server/secret.ts';
import { say } from '../terminal/output.ts';

export function secretCommand(): Command {
  return new Command('secret')
    .description("print the secret that a script needs to call the sidecar's routes")
    .action(async () => say(await sidecarSecret()));
}
