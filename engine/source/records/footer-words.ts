// The words that reports and database tools put below their rows. Every source is held
// against them, so they do without Unicode classes, which take a tenth of a second to compile.

const TOTAL =
  'tota(?:ls?|al|le[sn]?|li|lt|ux|is)|sum(?:me?|a|ma|s)?|som(?:m[ae]|a)?|gesamt|insgesamt|ergebnis|i alt|yhteensä|razem|ogółem|celkem|spolu|összesen|toplam|ukupno|skupaj|kokku|iš viso|kopā|jumlah|tổng(?: cộng)?|σύνολο|итого?|всего|всього|разом|общо|合计|合計|总计|總計|総計|計|합계|총계|รวม|المجموع|الإجمالي|סה"כ|कुल';
const GRAND_TOTAL =
  '(?:grand|sub|sous|running|overall|report)[ -]?(?:totals?|sum|totaal|totale)|total(?:e|es)? (?:g[eé]n[eé]ral|geral|generale|complessivo)|(?:gesamt|zwischen|end)(?:summe|ergebnis|betrag)|eindtotaal|totalsumma?|hovedtotal|suma (?:total|końcowa)|celkový součet|genel toplam|végösszeg|kaikki yhteensä|общий итог|小计|小計';
const COUNT =
  'count|anzahl|aantal|antal|antall|recuento|conteggio|contagem|liczba|počet|количество|件数|计数';
const AVERAGE =
  'average|avg\\.?|mean|durchschnitt|mittelwert|moyenne|promedio|m[eé]dia|gemiddelde?|średnia|среднее|平均';
const BALANCE =
  '(?:opening|closing|beginning|starting|ending|final) balance|balance (?:brought|carried) forward|kontostand|(?:anfangs|end|schluss|begin|eind)saldo|(?:solde|saldo) (?:final|ini[ct]ial)';
const ROWS =
  'records?|rows?|row\\(s\\)|record\\(s\\)|lines?|items?|entries|results?|zeilen?|datens[aä]tze?|einträge|lignes?|enregistrements?|filas?|registros?|righe|riga|linhas?|rijen|rader|rækker|wierszy|строки?|записей';
const NUMBER = "\\d[\\d,.' ]*";

const whole = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`, 'i');
const ANY = `${GRAND_TOTAL}|${TOTAL}|${COUNT}|${AVERAGE}`;

const PLAIN_LABEL = whole(`${ANY}|trailer|trl`);
const SURE_LABEL = whole(
  [
    GRAND_TOTAL,
    BALANCE,
    `(?:${ANY})(?: [^\\d:]{1,30})?\\s*[:：=]\\s*(?:[$€£¥\\s-]*${NUMBER}\\D{0,20})?`,
    `(?:${ANY})\\s*\\(\\s*${NUMBER}[^\\d:]*\\):?`,
    `(?:(?:${ANY}|number|no\\.?|nombre|total number|total count)(?: of| de| der)? )(?:${ROWS})(?:\\s*:?\\s*${NUMBER}|\\s*:)?`,
    `(?:record|row) ?count(?:\\s*:?\\s*${NUMBER}|\\s*:)?`,
    `(?:${ROWS})\\s*:\\s*(?:${NUMBER})?`,
    `(?:(?:${TOTAL})(?: of)? )?${NUMBER} (?:${ROWS})(?: (?:in )?total)?\\.?`,
  ].join('|'),
);
const LEADING_LABEL = whole(
  `(?:${ANY}|number of) .{1,40}|m(?:in|ax)(?:imum)?:?|median|records|rows`,
);
const GROUP_LABEL = /\s(?:total|subtotal|ergebnis|totaal|итог)$/i;
const SUM_LABEL = new RegExp(`^(?:${GRAND_TOTAL}|${TOTAL})\\s*(?:[:：]?$|\\(\\s*\\d)`, 'i');
const BEFORE_GROUP = /^(?:(?:sub)?totals?|summe|totaal)(?: for| für| voor|:)? +/i;
const COUNT_LABEL = whole(COUNT);
const AVERAGE_LABEL = new RegExp(`^(?:${AVERAGE})`, 'i');
const LONGEST_LABEL = 80;

/**
 * How surely a text labels a total. A `plain` one, such as `Total`, is also a company's name, and a
 * `weak` one, such as `Total Energies`, mostly is.
 */
export type LabelStrength = 'sure' | 'plain' | 'weak';

export function labelStrength(text: string): LabelStrength | undefined {
  if (text.length > LONGEST_LABEL) return undefined;
  const bare = text.replace(/^[*=\s-]+|[*\s]+$/g, '');
  if (SURE_LABEL.test(bare)) return 'sure';
  if (PLAIN_LABEL.test(bare)) return 'plain';
  return LEADING_LABEL.test(bare) || GROUP_LABEL.test(bare) ? 'weak' : undefined;
}

/** `Subtotal`, or `West Total` as Excel's own subtotals have it. Quick enough for every row. */
export function labelsSum(text: string): boolean {
  return text.length <= LONGEST_LABEL && (SUM_LABEL.test(text) || GROUP_LABEL.test(text));
}

/** `West`, if the text is `West Total` or `Total for West`. A company's name may read so too. */
export function groupIn(text: string): string | undefined {
  const words =
    text.length > LONGEST_LABEL ? null : (BEFORE_GROUP.exec(text) ?? GROUP_LABEL.exec(text));
  return words ? text.replace(words[0], '') : undefined;
}

export function labelsAverage(text: string): boolean {
  return AVERAGE_LABEL.test(text);
}

export function labelsCount(text: string): boolean {
  return COUNT_LABEL.test(text);
}

const TOOL_LINE = new RegExp(
  `^(?:${[
    `\\(${NUMBER}\\s*(?:${ROWS}|行)[^\\d,]*\\)$`,
    `(?:${NUMBER}|no) (?:${ROWS}) (?:selected|affected|returned|fetched|retrieved|exported|found|processed|copied|ausgewählt|sélectionnées?|seleccionadas?)(?:\\.?$| in \\d| \\(\\d)`,
    `(?:${NUMBER} rows? in set|empty set)(?:$|[ ,]+[(\\d])`,
    `(?:completion time|elapsed(?: time)?|(?:total )?execution time|time(?: taken)?|run time|abschlusszeit|heure de fin|hora de finalización)\\s*:\\s*\\d`,
    `(?:applied filters|filters applied|angewendete filter|filtres appliqués|filtros aplicados|filtri applicati|toegepaste filters)\\s*:`,
    `no filters applied\\.?$`,
    `exported data (?:exceeded|limited to) `,
    `commands? completed successfully\\.?$`,
    `warning: null value is eliminated`,
    `SQL> `,
    `\\+-[-+]+\\+$`,
  ].join('|')})`,
  'i',
);

/** What a database tool or Power BI writes after the last row. */
export function isToolLine(text: string): boolean {
  return TOOL_LINE.test(text);
}

const MADE =
  'printed|generated|exported|created|prepared|produced|downloaded|extracted|updated|refreshed|run|erstellt|gedruckt|exportiert|imprimé|généré|exporté|generado|impreso|gerado|stampato|afgedrukt';
const NOTICE = new RegExp(
  [
    `^(?:(?:report|data|last) )?(?:${MADE})(?:\\s*[:,]?\\s*\\d|\\s*:| (?:by|on|at|from|date|am|von|le|par|el|por|em|il|op)\\b)`,
    `^(?:notes?|n\\.?b\\.?|sources?|filters?|filtered by|disclaimer|legend|report|quelle|hinweis|stand|fuente|nota|remarque|bron)\\s*:`,
    `^(?:(?:company|strictly|private (?:and|&)) )?(?:confidential|vertraulich|confidentiel|confidencial)(?:$|\\s*[-–:.,!]| information| and )`,
    `^(?:page|seite|página|pagina) \\d`,
    `^[*<=\\s-]*(?:end of (?:report|file|data|list|export)|EOF)[*>=.\\s-]*$`,
    `^(?:©|\\(c\\) \\d|copyright (?:©|\\(c\\)|\\d)|(?:data )?as (?:of|at) .*\\d)`,
    `all rights reserved|internal use only|do not (?:distribute|forward|copy)`,
    `^[-=_*]{4,}$`,
  ].join('|'),
  'i',
);

/** Words that no record starts with, such as `Printed 1 March` or `Source: CRM`. */
export function isNotice(text: string): boolean {
  return NOTICE.test(text);
}
