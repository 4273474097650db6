import { edmType, parseValue } from '../odata/edm.ts';
import { likeMatcher, orderTests } from '../query/row-filter.ts';
import { notImplemented } from '../refusal.ts';
import type { Column } from '../schema/column.ts';
import type { Value } from '../store/row.ts';
import type { Session } from '../store/session.ts';
import { requireColumn, sourceOf, type Joined, type Source } from './sources.ts';
import { badFetch, type XmlNode } from './xml.ts';

type Test<Subject> = (subject: Subject) => boolean;

const opposites: Readonly<Record<string, string>> = {
  ne: 'eq',
  neq: 'eq',
  'ne-userid': 'eq-userid',
  'not-in': 'in',
  'not-like': 'like',
  'not-begin-with': 'begins-with',
  'not-end-with': 'ends-with',
  'not-between': 'between',
};

/** A source's `filter` elements, all of which must hold. */
export function filterOf(
  session: Session,
  source: Source,
  sources: readonly Source[],
): Test<Joined> {
  const compile = (node: XmlNode): Test<Joined> => {
    if (node.tag === 'filter') {
      node.allow(['type'], ['filter', 'condition']);
      const tests = node.nodes.map(compile);
      const isAny = node.attributes.type === 'or' && tests.length > 0;
      return (joined) => tests[isAny ? 'some' : 'every']((test) => test(joined));
    }
    node.allow(
      ['attribute', 'operator', 'value', 'entityname', 'uiname', 'uitype', 'uihidden'],
      ['value'],
    );
    const subject = sourceOf(node, source, sources);
    const column = requireColumn(subject, node.required('attribute'));
    const operator = node.required('operator');
    const valueIn = (joined: Joined): Value | undefined => joined[subject.position]?.[column.slot];
    if (operator === 'null') return (joined) => valueIn(joined) === undefined;
    if (operator === 'not-null') return (joined) => valueIn(joined) !== undefined;
    const opposite = opposites[operator];
    const test = valueTest(session, column, opposite ?? operator, node);
    return (joined) => {
      const value = valueIn(joined);
      return (value !== undefined && test(value)) !== (opposite !== undefined);
    };
  };
  const filters = source.node.all('filter').map(compile);
  return (joined) => filters.every((test) => test(joined));
}

function valueTest(session: Session, column: Column, operator: string, node: XmlNode): Test<Value> {
  const { collation } = session.database;
  const order = (text: string): ((value: Value) => number) => {
    const given = conditionValue(column, text);
    return (value) => collation.compare(column, value, given);
  };
  const like = (pattern: string): Test<Value> => {
    const matches = likeMatcher(collation.fold(pattern));
    return (value) => matches(collation.fold(String(value)));
  };
  const listed = node.all('value').map(({ text }) => order(text));
  switch (operator) {
    case 'eq-userid':
      return (value) => value === session.userId;
    case 'eq':
    case 'in': {
      const orders = operator === 'in' ? listed : [order(node.required('value'))];
      if (orders.length === 0) throw badFetch(`The condition on '${column.name}' has no values.`);
      return (value) => orders.some((each) => each(value) === 0);
    }
    case 'gt':
    case 'ge':
    case 'lt':
    case 'le': {
      const against = order(node.required('value'));
      return (value) => orderTests[operator](against(value));
    }
    case 'between': {
      const [low, high] = listed;
      if (!low || !high) throw badFetch(`'between' takes two values.`);
      return (value) => low(value) >= 0 && high(value) <= 0;
    }
    case 'like':
      return like(node.required('value'));
    case 'begins-with':
      return like(`${node.required('value')}%`);
    case 'ends-with':
      return like(`%${node.required('value')}`);
    default:
      throw notImplemented(`the condition operator '${operator}'`);
  }
}

/** Views write ids in braces, yes and no as 1 and 0, and a day without its time. */
export function conditionValue(column: Column, text: string): Value {
  const spellings: Record<string, string | undefined> = {
    Guid: text.replace(/^\{(.*)\}$/, '$1'),
    Boolean: { 0: 'false', 1: 'true' }[text],
    DateTimeOffset: text.length === 10 ? `${text}T00:00:00Z` : undefined,
  };
  const value = parseValue(column, spellings[edmType(column)] ?? text);
  if (value === undefined)
    throw badFetch(`The condition on '${column.name}' cannot take '${text}'.`);
  return value;
}
