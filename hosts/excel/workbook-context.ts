/** Waits while a cell is being edited, when every call would fail. */
export function inExcel<Result>(
  work: (context: Excel.RequestContext) => Promise<Result>,
): Promise<Result> {
  return Excel.run({ delayForCellEdit: true }, work);
}

/** Office.js has no setting that says so, but a known day's number does. */
export async function usesDate1904(context: Excel.RequestContext): Promise<boolean> {
  const firstOf1970 = context.workbook.functions.date(1970, 1, 1).load('value');
  await context.sync();
  if (firstOf1970.value === 25_569 || firstOf1970.value === 24_107)
    return firstOf1970.value === 24_107;
  throw new Error(
    'Excel does not say which date system this workbook uses. Save it, and add it as a file.',
  );
}

/** The name, or the name with a number. Excel's names are unique whatever their case. */
export function unusedName(wanted: string, others: readonly { name: string }[], gap = ' '): string {
  const taken = others.map(({ name }) => name.toLowerCase());
  let name = wanted;
  for (let number = 2; taken.includes(name.toLowerCase()); number++)
    name = `${wanted}${gap}${number}`;
  return name;
}
