// Four loads in one tab, one after another, as a person would make them.
import type { Locator, Page } from 'playwright-core';
import { figure } from '../engine/wording.ts';
import { faultyItem, item, type Row } from './page-files.ts';

export interface BenchLoad {
  readonly name: string;
  readonly rows: () => Row[];
  readonly mode: 'Upsert' | 'Sync';
  /** A cell to treat as blank in Review. With every row failing there would be nothing to run. */
  readonly blank?: string;
  /** What the screen must say, so that a load that went wrong cannot pass for a quick one. */
  readonly confirm: string;
  readonly result: string;
  /** The button that saves a workbook, and the step after which it is pressed. */
  readonly save?: { readonly button: string; readonly after: 'review' | 'run' };
}

const FEW = 50;

export function benchLoads(total: number): BenchLoad[] {
  const rows = (make: (at: number) => Row, first = 0) => {
    return () => Array.from({ length: total }, (_, at) => make(first + at));
  };
  const renamed = (at: number): Row =>
    at >= FEW && at < 2 * FEW ? { ...item(at), Name: `Renamed ${at}` } : item(at);
  const [all, rest] = [figure(total), figure(total - FEW)];
  return [
    {
      name: 'first load',
      rows: rows(item),
      mode: 'Upsert',
      confirm: `Create ${all}`,
      save: { button: 'Save as workbook', after: 'review' },
      result: `${all} created, 0 updated.`,
    },
    {
      name: 'upsert',
      rows: rows(renamed),
      mode: 'Upsert',
      confirm: `Update ${FEW}`,
      result: `0 created, ${FEW} updated, ${rest} unchanged.`,
    },
    {
      name: 'sync',
      rows: rows(renamed, FEW),
      mode: 'Sync',
      confirm: `Create ${FEW}, deactivate ${FEW}`,
      result: `${rest} unchanged. Sync deactivated ${FEW} records.`,
    },
    {
      name: 'every row fails',
      rows: rows(faultyItem),
      mode: 'Upsert',
      blank: 'Unknown 0',
      confirm: 'Update 1',
      save: { button: 'Failed rows', after: 'run' },
      result: `0 created, 1 updated, ${figure(total - 1)} failed.`,
    },
  ];
}

/** The steps of one load by name, each of which ends when its work is on the screen. */
export function phasesOf(
  page: Page,
  { mode, blank, confirm, result }: BenchLoad,
  file: { readonly path: string; readonly rows: number },
): Record<'read' | 'map' | 'review' | 'run', () => Promise<void>> {
  const button = (name: string): Locator => page.getByRole('button', { name, exact: true });
  const step = (name: string): Locator =>
    page.getByRole('navigation', { name: 'Steps' }).getByRole('button', { name });
  return {
    async read() {
      await step('Source').click();
      const chooser = page.waitForEvent('filechooser');
      await button('Add files').click();
      await (await chooser).setFiles(file.path);
      await page.getByText('Reading every row…').waitFor();
      await page.getByText(`${figure(file.rows)} rows, 30 columns`).waitFor();
    },
    async map() {
      if (await step('Map').isDisabled()) {
        await step('Target').click();
        await page.getByRole('radio', { name: /^Bench/ }).check();
        await page.getByRole('combobox', { name: 'Table to load into' }).fill('Item');
        await page.getByRole('option', { name: 'Item' }).first().click();
      }
      await step('Map').click();
      await page.getByRole('radio', { name: new RegExp(`^${mode}`) }).check();
      await step('Map').getByText('10 columns').waitFor();
      await page.getByText('Checking every cell…').waitFor({ state: 'detached' });
    },
    async review() {
      await button('Review changes').click();
      if (blank) {
        await button(`${figure(file.rows)} Will fail`).click();
        await button(`Treat ${blank} as blank`).click();
      }
      await button(confirm).waitFor();
      const counts = page.getByRole('group', { name: 'Show only' }).getByRole('button');
      for (const count of await counts.all()) await count.click();
      await page.getByRole('group', { name: 'What will be done' }).press('End');
    },
    async run() {
      await button(confirm).click();
      await button('Load another file').waitFor();
      const said = await page.locator('dv-run-step .message').allInnerTexts();
      if (!said.some((text) => text.includes(result))) {
        throw new Error(`The run should have ended with "${result}", but: ${said.join(' ')}`);
      }
    },
  };
}
