import { Command, CommanderError } from 'commander';
import { setMaxListeners } from 'node:events';
import manifest from '../package.json';
import { addinCommand } from './commands/addin.ts';
import { appLoginCommand, appLogoutCommand } from './commands/app-login.ts';
import { applyCommand } from './commands/apply.ts';
import { createTableCommand } from './commands/create-table.ts';
import { dataflowsCommand, importDataflowCommand } from './commands/dataflows.ts';
import { demoCommand } from './commands/demo.ts';
import { historyCommand } from './commands/history.ts';
import { initCommand } from './commands/init.ts';
import { inspectCommand } from './commands/inspect.ts';
import { loginCommand, logoutCommand } from './commands/login.ts';
import { mcpCommand } from './commands/mcp.ts';
import { extractPqtCommand, importPqtCommand, pqtToXlsxCommand } from './commands/pqt.ts';
import { profileCommand } from './commands/profile.ts';
import { runAllCommand } from './commands/run-all.ts';
import { runCommand } from './commands/run.ts';
import { sandboxCommand } from './commands/sandbox.ts';
import { scheduleCommand } from './commands/schedule.ts';
import { guiCommand, serveCommand } from './commands/serve.ts';
import { telemetryCommand } from './commands/telemetry.ts';
import { undoCommand } from './commands/undo.ts';
import { validateCommand } from './commands/validate.ts';
import { whoamiCommand } from './commands/whoami.ts';
import { describeFailure } from './failure.ts';
import { note, sayJson } from './terminal/output.ts';

const program = new Command('dvload').description(manifest.description).version(manifest.version);
// Or the --version of extract-pqt would be taken for the program's.
program.enablePositionalOptions();
program.commandsGroup('More:').helpCommand(true);

const COMMANDS = {
  'Commands:': [
    runCommand,
    runAllCommand,
    applyCommand,
    validateCommand,
    historyCommand,
    undoCommand,
    scheduleCommand,
  ],
  'Getting started:': [
    demoCommand,
    sandboxCommand,
    inspectCommand,
    initCommand,
    createTableCommand,
  ],
  'The UI:': [guiCommand, serveCommand, addinCommand],
  'Signing in:': [
    loginCommand,
    logoutCommand,
    appLoginCommand,
    appLogoutCommand,
    whoamiCommand,
    profileCommand,
  ],
  'Power Query:': [
    dataflowsCommand,
    importDataflowCommand,
    importPqtCommand,
    pqtToXlsxCommand,
    extractPqtCommand,
  ],
  'More:': [mcpCommand, telemetryCommand],
};
for (const [heading, commands] of Object.entries(COMMANDS)) {
  for (const command of commands) program.addCommand(command().helpGroup(heading));
}

/** What follows a mistyped option's name may be a secret, or a webhook's address. */
function withoutValue(message: string): string {
  return message.replace(
    /(unknown option '(?:--[\w-]*=?|-.))(.*)'/s,
    (_, name: string, value: string) => `${name}${value && '…'}'`,
  );
}

/** Commander prints its own errors; it then throws, so that they get our exit code and JSON. */
function throwOnExit(command: Command): void {
  command.exitOverride().showHelpAfterError('Add --help to see the options.');
  command.configureOutput({ outputError: (text, write) => write(withoutValue(text)) });
  command.commands.forEach(throwOnExit);
}
throwOnExit(program);

// Every waiting request listens for a cancel, which Node would take for a leak and warn of.
setMaxListeners(0);

// A reader that leaves early, as `head` does, must not end a load that is under way.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

program.parseAsync().catch((error: unknown) => {
  const printed = error instanceof CommanderError;
  if (printed && error.exitCode === 0) return;
  const { code, message, exitCode } = describeFailure(error);
  if (!printed) note(message, 'red');
  if (process.argv.includes('--json')) sayJson({ error: { code, message: withoutValue(message) } });
  process.exitCode = exitCode;
});
