import assert from 'node:assert/strict';
import { test } from 'node:test';
import { asRecords, byCode, MAPPING, numbered, workspace } from '../../e2e/workspace.testing.ts';
import { webApiEnvironment } from '../../engine/dataverse/web-api/web-api-gateway.ts';
import { readMappingFile } from '../files/input-files.ts';
import { executeRun } from '../jobs/execute-run.ts';
import { Excerpt } from './excerpt.ts';
import { runAnswer } from './run-answer.ts';

test("an assistant is told of sync's removals, and of deleted rows, each in their own words", async (t) => {
  const w = await workspace(t);
  w.sandbox.seed('dv_items', asRecords(numbered(3)));
  await w.csv(numbered(2));
  async function summaryOf(mode) {
    await w.mapping(byCode('dv_items', mode));
    const outcome = await executeRun({
      mappingFile: w.path(MAPPING),
      mapping: await readMappingFile(w.path(MAPPING)),
      workbook: w.path('rows.csv'),
      environment: webApiEnvironment(w.url, async () => w.sandbox.token),
      dryRun: true,
    });
    return (await runAnswer(outcome, new Excerpt())).fields.summary;
  }
  assert.match(await summaryOf('sync'), /2 to update\. Sync would deactivate 1 record\./);
  assert.equal(
    await summaryOf('delete'),
    `Dry run of 2 rows: 2 to delete. Environment: ${w.url}. Nothing was written.`,
  );
});
