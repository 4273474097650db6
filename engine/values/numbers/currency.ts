// Letters beside a sign are listed, because others scale the amount: "5 T€", "2M$". So does ¢.
const SIGN =
  /(?:US|CA?|AU?|NZ|HK|SG?|R|MX|NT)\$|\$ ?(?:US|CA)\b|(?:CN|JP)¥|(?![¢￠])\p{Sc}|(?:[kK]r|S?Fr|Rs|Rp|руб|лв)\.?|zł|Kč|Ft|RM|lei|грн|[円元원]/u;
const CODES = new Set(Intl.supportedValuesOf('currency'));

/** What people write besides the signs that `Intl` knows. */
const LOCAL_SIGNS: Readonly<Record<string, string>> = {
  USD: 'US$ $US',
  CAD: 'C$ $CA',
  AUD: 'AU$',
  SGD: 'S$ SG$',
  TWD: '元',
  CNY: '元',
  JPY: 'JP¥ 円',
  KRW: '원',
  CHF: 'Fr SFr ₣',
  INR: 'Rs',
  EGP: '£',
  RUB: 'руб',
  BYN: 'руб',
  BGN: 'лв',
  UAH: 'грн',
};

export interface Currency {
  /** Of ISO 4217. */
  readonly code: string;
  /** The one that the environment has for it. */
  readonly symbol: string;
}

/** The currency that the text around a number names, and that text without it. */
export function takeCurrency(text: string): { currency: string | undefined; rest: string } {
  const code = /[A-Z]{3}/.exec(text)?.[0] ?? '';
  const uncoded = CODES.has(code) ? text.replace(code, '') : text;
  const sign = SIGN.exec(uncoded)?.[0];
  return { currency: CODES.has(code) ? code : sign, rest: uncoded.replace(sign ?? '', '') };
}

/** Whether a code or sign can mean the currency. `$` can mean any dollar, and `kr` any krone. */
export function canMean(written: string, { code, symbol }: Currency): boolean {
  const fold = (sign: string): string => sign.normalize('NFKC').replace(/[ .]/g, '').toLowerCase();
  const signs = [code, symbol, ...(LOCAL_SIGNS[code]?.split(' ') ?? []), ...intlSigns(code)];
  return signs.map(fold).includes(fold(written));
}

function intlSigns(currency: string): string[] {
  if (!CODES.has(currency)) return [];
  const [symbol = '', narrow = '', name = ''] = (['symbol', 'narrowSymbol', 'name'] as const).map(
    (currencyDisplay) =>
      new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay })
        .formatToParts(1)
        .find(({ type }) => type === 'currency')?.value,
  );
  return [symbol, narrow, ...(/dollar/i.test(name) ? ['$'] : [])];
}
