import { Command } from 'commander';
import { describeIdentity, trySignIn } from '../auth/describe-identity.ts';
import { chosenAddress, openEnvironment, type EnvironmentChoice } from '../auth/environment.ts';
import { identityFor } from '../auth/tokens.ts';
import { say } from '../terminal/output.ts';
import { environmentOptions, userOption } from './options/environment.ts';

export function whoamiCommand(): Command {
  const command = new Command('whoami').description('show whom dvload acts as, and try it');
  return environmentOptions(command).addOption(userOption()).action(whoami);
}

async function whoami(options: EnvironmentChoice): Promise<void> {
  const url = await chosenAddress(options);
  say(`Environment:    ${url}`);
  say(`Acting as:      ${await describeIdentity(url, await identityFor(url, options.user))}`);
  say(`Dataverse user: ${await trySignIn(openEnvironment(url, options))}`);
}
