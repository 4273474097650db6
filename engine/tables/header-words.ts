// What a header says about its column, in the languages that Dataverse is most used in.
import { wordsOf } from './names.ts';

const IDENTIFIER =
  /\b(id|key|\w*code|number|\w*nummer|no|nr|num|sku|ref|reference|e ?mail|guid|uuid|ean|isbn)$/;
/** "Phone id" numbers the phones, and is not dialled. */
const OWN_IDENTIFIER = /\b(id|guid|uuid|sku|imei|(serial|asset|order|part) (number|no|nr))$/;

const POSTAL = anyOf(
  String.raw`zip( ?code)?\d*|\w*(zip|post|postal)code\d*|post(al)? (code|cd|no|nr|number|index)`,
  String.raw`plz|\w*postleitzahl|post(nummer|nr|numero|inumero|kod|kode)|eircode|pin ?code`,
  'code postale?|cod(igo)? postal|codi postal|codice (di avviamento )?postale|kode? (pos|pocztowy)',
  'posta kodu|iranyitoszam|postanski broj|postna stevilka',
  '(почтовыи )?индекс|郵便番号|邮政编码|邮编|郵遞區號|우편 ?번호',
);
const DIALLED = anyOf(
  String.raw`\w*phone\d*|tele[fp]\w+|\w+telefon\w*|tel|mobile?|fax`,
  '(ruf|handy|mobil|fax|tel|gsm|phone|mobile)(nummer|number|nr|no)',
  'телефон|電話番号|电话(号码)?|전화 ?번호',
);
/** These have other meanings too, as in "Market cap", so they prove nothing about a type. */
const MAYBE_POSTAL_OR_DIALLED = anyOf(
  'postal|cap|c ?p|cep|npa|psc',
  'cell|cellulare?|celular|movil|portable|handy|gsm|tlf|mob|ph|whats ?app|pager',
  'ext|extension|durchwahl|vorwahl|indicatif|prefisso|prefijo|netnummer',
);
/** What many records share, though each row of today's file may have its own. */
const SHARED_CODE = anyOf(
  '(area|country|dial|diall?ing|calling|state|province|region|county|city|currency|language) ?(iso )?(code|no|nr|number)',
  '(house|street|building|apartment|apt|flat|suite|floor|door|box) ?(no|nr|num|number)',
  '(haus|huis|hus|gate|gatu)(nummer|nr)|haus (nummer|nr)|numero civico',
  '(lander|land|landen|landes|wahrungs|sprach) ?(code|kode|kod)|code pays',
);

function anyOf(...patterns: string[]): RegExp {
  return new RegExp(
    `(?:^| )(?:${patterns.join('|').normalize('NFKD').replace(/\p{M}/gu, '')})(?: |$)`,
  );
}

/** Without accents, and with "ZIPCode" as two words. */
function plainWords(header: string): string {
  const spaced = header.replace(/(\p{Lu}{2,})(\p{Lu}\p{Ll})/gu, '$1 $2');
  return wordsOf(spaced.normalize('NFKD').replace(/\p{M}/gu, ''));
}

export function namesIdentifier(header: string): boolean {
  return IDENTIFIER.test(wordsOf(header));
}

export function namesPhoneOrPostcode(header: string): boolean {
  const words = plainWords(header);
  return POSTAL.test(words) || DIALLED.test(words);
}

/** Whether it names a code that says where a record is or how to reach it, and not which it is. */
export function namesSharedCode(header: string): boolean {
  const words = plainWords(header);
  if (OWN_IDENTIFIER.test(words)) return false;
  return [POSTAL, DIALLED, MAYBE_POSTAL_OR_DIALLED, SHARED_CODE].some((one) => one.test(words));
}
