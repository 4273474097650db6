import { InvalidArgumentError, Option, type Command } from 'commander';
import { isPrivateAddress, trustedOrigin } from '../../engine/dataverse/address.ts';
import type { Environment } from '../../engine/dataverse/client.ts';
import { Refusal } from '../../engine/refusal.ts';
import { openEnvironment } from '../auth/environment.ts';
import { profileAddress } from '../auth/profiles.ts';
import { atTerminal, signInAtTerminal } from '../terminal/prompts.ts';

export interface EnvironmentChoice {
  readonly env?: string;
  readonly profile?: string;
  readonly user?: boolean;
  readonly nonInteractive?: boolean;
}

/** Adds `--env` and `--profile`. */
export function environmentOptions(command: Command): Command {
  return command
    .addOption(new Option('--env <url>', "the environment's address").argParser(address))
    .addOption(new Option('-p, --profile <name>', 'a saved environment').conflicts('env'));
}

export function userOption(): Option {
  return new Option('--user', 'act as the signed-in user, though an application is stored');
}

function address(text: string): string {
  if (isPrivateAddress(text)) return text;
  throw new InvalidArgumentError('Give an https address, or http on this machine.');
}

/** The origin that the options name, or else the mapping's. */
export async function chosenAddress(
  { env, profile }: EnvironmentChoice,
  ofMapping?: string,
): Promise<string> {
  const chosen = profile === undefined ? (env ?? ofMapping) : await profileAddress(profile);
  if (chosen !== undefined) return trustedOrigin(chosen);
  throw new Refusal('USAGE', 'Name the environment with --env <url> or --profile <name>.');
}

/** Someone at a terminal is asked to sign in when that is needed; nobody else ever is. */
export async function chosenEnvironment(
  choice: EnvironmentChoice,
  ofMapping?: string,
): Promise<Environment> {
  const signIn = atTerminal() && !choice.nonInteractive ? signInAtTerminal : undefined;
  return openEnvironment(await chosenAddress(choice, ofMapping), { user: choice.user, signIn });
}
