import assert from 'node:assert/strict';
import { test } from 'node:test';
import { customFormat } from '../../engine/source/workbook/number-formats.ts';
import { toExcel } from './to-excel.ts';

test('a failed row goes back to Excel as it was shown, and never as a formula', () => {
  for (const [cell, value, format] of [
    [customFormat('000000')(123, false), 123, '000000'],
    [customFormat('[h]:mm')(1.5, true), 1.5, '[h]:mm'],
    [{ error: '=A1&B1', uncalculated: true }, '#NULL!', 'General'],
    [{ error: '#N/A' }, '#N/A', 'General'],
    ['=A1', "'=A1", 'General'],
  ]) {
    assert.deepEqual(toExcel(cell, true), { value, format });
  }
});
