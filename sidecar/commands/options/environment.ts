import { InvalidArgumentError, Option, type Command } from 'commander';
import { isPrivateAddress } from '../../../engine/dataverse/address.ts';
import type { Environment } from '../../../engine/dataverse/client.ts';
import { chosenAddress, openEnvironment, type EnvironmentChoice } from '../../auth/environment.ts';
import type { StepEnvironments } from '../../jobs/step-files.ts';
import { atTerminal, signInAtTerminal } from '../../terminal/prompts.ts';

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

/** Steps in one environment share a sign-in and a pacer. */
export function stepEnvironments(choice: EnvironmentChoice): StepEnvironments {
  const environments = new Map<string, Environment>();
  return async (ofMapping, user = choice.user ?? false) => {
    const url = await chosenAddress(choice, ofMapping);
    const key = `${url} ${user}`;
    const environment =
      environments.get(key) ?? (await chosenEnvironment({ ...choice, user }, url));
    environments.set(key, environment);
    return environment;
  };
}

/** Someone at a terminal is asked to sign in when that is needed; nobody else ever is. */
export async function chosenEnvironment(
  choice: EnvironmentChoice,
  ofMapping?: string,
): Promise<Environment> {
  const signIn = atTerminal() && !choice.nonInteractive ? signInAtTerminal : undefined;
  return openEnvironment(await chosenAddress(choice, ofMapping), { user: choice.user, signIn });
}
