import { Refusal } from '../../engine/refusal.ts';
import { homePath } from '../files/home.ts';
import { windowsProgram } from '../system/powershell.ts';
import type { Scheduler } from './scheduler.ts';
import { taskFileStem, ownerMark, type Task } from './task.ts';
import { hourAndMinute } from './timing.ts';
import { branch, leaf } from './xml.ts';

export function taskScheduler(name: string, now = new Date()): Scheduler {
  const wrapper = homePath('tasks', `${taskFileStem(name)}.cmd`);
  const definition = homePath('tasks', `${taskFileStem(name)}.xml`);
  const schtasks = windowsProgram('schtasks.exe');
  return {
    title: 'Task Scheduler',
    files: [
      { path: wrapper, text: wrapperScript },
      { path: definition, text: (task) => taskDefinition(task, wrapper, now), utf16: true },
    ],
    release: [],
    // The flags of schtasks cannot allow a run on battery or make up for a missed one; XML can.
    register: [[schtasks, '/Create', '/TN', name, '/XML', definition, '/F']],
    query: [schtasks, '/Query', '/TN', name],
    unregister: [schtasks, '/Delete', '/TN', name, '/F'],
    remedy:
      'Check in Task Scheduler that you may create tasks, and that no other user has one of this name.',
    advice: [
      `Run it now: schtasks /Run /TN "${name}"`,
      'It runs only while you are signed in to Windows. A locked screen is fine.',
    ],
  };
}

function wrapperScript({ name, command, variables, log }: Task): string {
  const quoted = (text: string): string => `"${text.replaceAll('%', '%%')}"`;
  const word = (text: string): string => (/^[a-z-]+$/.test(text) ? text : quoted(text));
  return [
    '@echo off',
    `rem ${ownerMark(name)}`,
    // Delayed expansion, which the registry can turn on, would eat a "!" in a path.
    'setlocal DisableDelayedExpansion',
    // cmd.exe decodes each line in the code page of the moment, so all above must be ASCII.
    `"%SystemRoot%\\System32\\chcp.com" 65001 >nul`,
    ...Object.entries(variables).map(([key, value]) => `set ${quoted(`${key}=${value}`)}`),
    `>>${quoted(log)} echo Started %DATE% %TIME%`,
    `${command.map(word).join(' ')} >>${quoted(log)} 2>&1`,
    'exit /b %ERRORLEVEL%',
    '',
  ].join('\r\n');
}

function taskDefinition(task: Task, wrapper: string, now: Date): string {
  if (/%.*%/.test(wrapper)) {
    throw new Refusal(
      'USAGE',
      `Task Scheduler may take part of ${wrapper} for a %variable%. Set DVLOAD_HOME to a folder without % in its path.`,
    );
  }
  const days = task.days?.map((day) => `<${day}/>`);
  const repeat = days
    ? branch('ScheduleByWeek', branch('DaysOfWeek', days), leaf('WeeksInterval', 1))
    : branch('ScheduleByDay', leaf('DaysInterval', 1));
  const trigger = branch('CalendarTrigger', leaf('StartBoundary', firstStart(task, now)), repeat);
  const principal = branch(
    'Principal id="Author"',
    // Excel needs the user's desktop, and this way no password is asked for.
    leaf('LogonType', 'InteractiveToken'),
    leaf('RunLevel', 'LeastPrivilege'),
  );
  const settings = branch(
    'Settings',
    leaf('MultipleInstancesPolicy', 'IgnoreNew'),
    leaf('DisallowStartIfOnBatteries', false),
    leaf('StopIfGoingOnBatteries', false),
    leaf('StartWhenAvailable', true),
  );
  const action = branch(
    'Exec',
    leaf('Command', windowsProgram('cmd.exe')),
    // With /s only the outer quotes go, so the inner ones still protect a "&" in the path.
    leaf('Arguments', `/d /v:off /s /c ""${wrapper}""`),
  );
  return [
    '<?xml version="1.0" encoding="UTF-16"?>',
    ...branch(
      'Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task"',
      branch('RegistrationInfo', leaf('Description', 'Loads rows into Dataverse with dvload.')),
      branch('Triggers', trigger),
      branch('Principals', principal),
      settings,
      branch('Actions Context="Author"', action),
    ),
    '',
  ].join('\r\n');
}

/** In the future, so that no run counts as missed, and without a zone, so it follows the clock. */
function firstStart(task: Task, now: Date): string {
  const [hour, minute] = hourAndMinute(task);
  const passed = now.getHours() * 60 + now.getMinutes() >= hour * 60 + minute;
  const day = Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() + Number(passed));
  return `${new Date(day).toISOString().slice(0, 10)}T${task.time}:00`;
}
