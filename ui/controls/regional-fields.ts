import { USUAL_LOCALES, type TextFormat } from '../../engine/values/conventions/text-formats.ts';
import type { Content } from './element.ts';
import { selectField, type Choices } from './fields.ts';

function localeChoices(formats: readonly TextFormat[]): Choices {
  return formats.map((format) => [USUAL_LOCALES[format].locale, USUAL_LOCALES[format].label]);
}

export const DATE_ORDERS = localeChoices(['dmy', 'mdy', 'ymd']);
export const DECIMAL_MARKS = localeChoices(['point', 'comma']);

const REGIONS =
  'cs-CZ da-DK de-AT de-CH de-DE en-AU en-CA en-GB en-IE en-IN en-NZ en-US en-ZA es-ES es-MX fi-FI fr-BE fr-CA fr-CH fr-FR hu-HU it-IT ja-JP ko-KR nb-NO nl-BE nl-NL pl-PL pt-BR pt-PT ro-RO sv-SE tr-TR uk-UA zh-CN';

export function localeField(
  value: string | undefined,
  onChange: (locale?: string) => void,
): Content {
  const names = new Intl.DisplayNames('en', { type: 'language', languageDisplay: 'standard' });
  const regions = REGIONS.split(' ').map((tag) => [tag, names.of(tag) ?? tag] as const);
  return selectField({
    label: 'Locale',
    hint: 'For numbers and dates that are written as text.',
    value,
    choices: [['', 'As each column shows'], ...regions.sort((a, b) => a[1].localeCompare(b[1]))],
    onChange,
  });
}

export function zoneChoices(): Choices {
  const zones = Intl.supportedValuesOf('timeZone').filter((zone) => zone !== 'UTC');
  return ['UTC', ...zones].map((zone) => [zone, zone.replaceAll('_', ' ')]);
}

export function timeZoneField(
  value: string | undefined,
  onChange: (zone?: string) => void,
): Content {
  return selectField({
    label: 'Time zone',
    hint: 'Of every time in the file that names none.',
    value,
    choices: [['', 'Not set'], ...zoneChoices()],
    onChange,
  });
}
