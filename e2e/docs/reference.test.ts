import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { columnSchema, mappingSchema, MODES } from '../../engine/mapping/mapping.ts';
import { REFUSAL_CODES } from '../../engine/refusal.ts';
import { overridesSchema, planSchema, stepSchema } from '../../engine/run-plan/plan-file.ts';
import { dvloadCommand } from '../../sidecar/commands/dvload.ts';
import { anchorOf, commandsOf, PAGES, read, ROOT, sectionsOf } from './manual.testing.ts';

const flagsIn = (text) => text.match(/(?<![\w-])--?[a-z][\w-]*/g) ?? [];
const firstCells = (text) => [...text.matchAll(/^\| (`.*?) +\|/gm)].map(([, cell]) => cell);

/** What `--help` lists: the entries that start with a dash, or the others. */
function helpOf(command) {
  const help = command.helpInformation();
  const entries = [...help.matchAll(/^ {2}(\S.*?)(?: {2}|$)/gm)].map(([, entry]) => entry);
  return {
    flags: entries.flatMap(flagsIn).filter((flag) => flag !== '-h' && flag !== '--help'),
    commands: /^Commands:/m.test(help)
      ? entries.flatMap((entry) => /^(?!help)[a-z][\w-]*/.exec(entry) ?? [])
      : [],
  };
}

test('the command reference has the commands and options of --help, and no others', () => {
  const sections = sectionsOf('docs/commands.md');
  const byAnchor = new Map(sections.map((section) => [anchorOf(section.heading), section]));
  const documented = {};
  for (const { heading, text } of sections) {
    const shared = [...text.matchAll(/\(#([\w-]+)\)/g)].map(
      ([, anchor]) => byAnchor.get(anchor).text,
    );
    const flags = [text, ...shared].flatMap(firstCells).flatMap(flagsIn).sort();
    for (const [, command] of heading.matchAll(/`dvload ([a-z -]+?)(?: [<[].*?)?`/g)) {
      documented[command] = flags;
    }
  }

  const actual = {};
  const program = dvloadCommand({});
  for (const command of helpOf(program).commands) {
    const { flags, commands } = helpOf(program.commands.find((it) => it.name() === command));
    const names = commands.length > 0 ? commands.map((it) => `${command} ${it}`) : [command];
    for (const name of names) actual[name] = flags.sort();
  }
  assert.deepEqual(documented, actual);

  for (const args of PAGES.flatMap(commandsOf)) {
    const known = actual[args[0]] ?? actual[args.slice(0, 2).join(' ')];
    const unknown = flagsIn(args.join(' ')).filter((flag) => !known.includes(flag));
    assert.deepEqual([Boolean(known), unknown], [true, []], args.join(' '));
  }
});

test('the reference names every field, mode and code', () => {
  const fieldsOf = (...schemas) => schemas.flatMap(({ shape }) => Object.keys(shape));
  for (const [page, names] of Object.entries({
    mappings: [...fieldsOf(mappingSchema, columnSchema), ...MODES],
    'run-plans': fieldsOf(planSchema.omit({ $schema: true }), stepSchema, overridesSchema),
    results: REFUSAL_CODES,
  })) {
    const text = read(`docs/${page}.md`);
    const missing = names.filter((name) => !text.includes(`\`${name}\``));
    assert.deepEqual(missing, [], page);
  }
});

test('each message under troubleshooting is one that dvload gives', () => {
  const source = ['engine', 'hosts', 'sidecar']
    .flatMap((folder) =>
      readdirSync(path.join(ROOT, folder), { recursive: true }).map((file) => `${folder}/${file}`),
    )
    .filter((file) => /(?<!\.test|\.testing)\.ts$/.test(file))
    .map(read)
    .join();
  const quoted = firstCells(read('docs/troubleshooting.md')).flatMap((cell) =>
    cell.match(/`.*?`/g),
  );
  assert.ok(quoted.length > 0);
  assert.deepEqual(
    quoted.filter((words) => !source.includes(words.slice(1, -1))),
    [],
  );
});

test("the manual's links and paths lead somewhere, and the README reaches every page", () => {
  const broken = [];
  for (const page of PAGES) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? path.posix.join(path.posix.dirname(page), file) : page;
      const anchors = () => sectionsOf(target).map(({ heading }) => anchorOf(heading));
      const isThere =
        existsSync(path.join(ROOT, target)) && (!anchor || anchors().includes(anchor));
      if (!isThere) broken.push(`${page}: ${link}`);
    }
    const inProject = /(?<=[` ])(bench|e2e|engine|hosts|scripts|sidecar|simulation|ui)\/[\w./-]*/g;
    for (const [file] of read(page).matchAll(inProject)) {
      if (!existsSync(path.join(ROOT, file))) broken.push(`${page}: ${file}`);
    }
  }
  assert.deepEqual(broken, []);
  assert.deepEqual(
    PAGES.filter((page) => !read('README.md').includes(`(${page})`)),
    ['README.md'],
  );
});
