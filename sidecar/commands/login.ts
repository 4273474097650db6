import { Command, Option } from 'commander';
import { chosenAddress, type EnvironmentChoice } from '../auth/environment.ts';
import { signOutUser, storedSignIn } from '../auth/sign-ins.ts';
import { say, warn } from '../terminal/output.ts';
import { signInAtTerminal } from '../terminal/prompts.ts';
import { environmentOptions } from './options/environment.ts';

interface LoginOptions extends EnvironmentChoice {
  readonly tenant?: string;
  readonly clientId?: string;
  readonly interactive?: boolean;
  readonly deviceCode?: boolean;
}

export function loginCommand(): Command {
  return environmentOptions(new Command('login').description('sign in as yourself'))
    .option('--tenant <id>', "the tenant's id or domain (default: as before, or the environment's)")
    .option('--client-id <id>', 'an application of your own to sign in through')
    .addOption(new Option('--interactive', 'sign in through a browser').conflicts('deviceCode'))
    .option('--device-code', 'sign in by typing a code on any device')
    .action(login);
}

export function logoutCommand(): Command {
  const command = new Command('logout').description('forget your sign-in');
  return environmentOptions(command).action(logout);
}

async function login(options: LoginOptions): Promise<void> {
  const url = await chosenAddress(options);
  // Read first, so that a damaged store is reported before anyone has signed in for nothing.
  const { app } = await storedSignIn(url);
  const { tenant, clientId, interactive, deviceCode } = options;
  const flow = interactive ? 'browser' : deviceCode ? 'device-code' : undefined;
  await signInAtTerminal(url, { tenant, clientId, flow });
  if (app) warn('An application is stored too, and commands act as that unless given --user.');
}

async function logout(options: EnvironmentChoice): Promise<void> {
  const url = await chosenAddress(options);
  const { user, app } = await storedSignIn(url);
  await signOutUser(url);
  say(user ? `Signed out of ${url}.` : `Nobody was signed in to ${url}.`);
  if (app) say('An application is still stored; "dvload app-logout" forgets it.');
}
