import Ajv from 'ajv';
import fc from 'fast-check';
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { parseMapping } from '../mapping/parse-mapping.ts';
import { parsePlan } from '../run-plan/plan-file.ts';
import { jsonSchemas } from './json-schemas.ts';

const readJson = async (file) => JSON.parse(await readFile(new URL(file, import.meta.url), 'utf8'));
const published = (name) => readJson(`../../docs/schema/${name}`);

test('the published schemas are current; `npm run schemas` writes them', async () => {
  for (const [name, schema] of Object.entries(jsonSchemas())) {
    assert.deepEqual(await published(name), JSON.parse(JSON.stringify(schema)), name);
  }
});

test('every field has a description, and a default where the parser has one', async () => {
  const fields = new Map();
  for (const name of Object.keys(jsonSchemas())) {
    JSON.stringify(await published(name), (key, value) => {
      if (key !== 'properties') return value;
      for (const [field, schema] of Object.entries(value)) {
        assert.match(schema.description, /\w.*\.$/, field);
        fields.set(field, schema.default);
      }
      return value;
    });
  }
  assert.deepEqual(
    ['conflictMode', 'treatEmptyAsNull', 'stopOnError', 'fromStep'].map((it) => fields.get(it)),
    ['insert', true, true, undefined],
  );
});

/** Every place in a document, as the keys that lead to it. */
const placesIn = (value) =>
  Object.entries(typeof value === 'object' && value !== null ? value : {}).flatMap(
    ([key, inner]) => [[key], ...placesIn(inner).map((place) => [key, ...place])],
  );

function changed(document, place, value) {
  const copy = structuredClone(document);
  place.slice(0, -1).reduce((inner, key) => inner[key], copy)[place.at(-1)] = value;
  return JSON.parse(JSON.stringify(copy));
}

const VALUES = [
  ...[undefined, null, true, 0, 1, -1, 1.5, 52, 53, 1000, 1001, 2 ** 53, [], ['a'], [{}], {}],
  ...['', ' ', 'a', 'a b', '\t', '"', 'é', '5%', '5 %', '101%', 'sync', 'text', 'delete', 'lookup'],
  { a: 1 },
  { a: null },
];

/** What only the platform can judge, such as a time zone's name. There the schema asks for text. */
const JUDGED_BY_DVLOAD = /environmentUrl|notifyUrl|locale|timeZone|encoding|impersonateUserId/;

const sample = (name) => readJson(`../../e2e/formats/v1/${name}`);
const FORMATS = [
  ['a mapping', 'dvmap.schema.json', parseMapping, await sample('every-field.dvmap.json')],
  ['a plan', 'dvplan.schema.json', parsePlan, await sample('every-field.dvplan.json')],
  ['a list of runs', 'dvplan.schema.json', parsePlan, await sample('runs.dvplan.json')],
];

for (const [what, name, parse, document] of FORMATS) {
  const validates = new Ajv({ strictTypes: false }).compile(await published(name));
  const parses = (json) => {
    try {
      return Boolean(parse(json));
    } catch {
      return false;
    }
  };
  const places = [...placesIn(document), ['unknownField']];

  test(`the schema and the parser agree on ${what}, whatever a field holds`, () => {
    assert.ok(parses(document) && validates(document));
    for (const place of places) {
      for (const value of VALUES) {
        const json = changed(document, place, value);
        const mayBeLooser = typeof value === 'string' && JUDGED_BY_DVLOAD.test(place.at(-1));
        if (mayBeLooser && !parses(json)) continue;
        assert.equal(validates(json), parses(json), `${place.join('.')}: ${JSON.stringify(value)}`);
      }
    }
  });

  test(`the schema takes any JSON in ${what} that the parser takes`, () => {
    const property = fc.property(fc.constantFrom(...places), fc.jsonValue(), (place, value) => {
      const json = changed(document, place, value);
      return !parses(json) || validates(json);
    });
    fc.assert(property, { seed: 1, numRuns: 250 });
  });
}
