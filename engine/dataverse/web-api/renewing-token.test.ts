import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DataverseError } from '../dataverse-error.ts';
import { renewingToken } from './renewing-token.ts';

const MINUTE = 60_000;

function hourlyTokens() {
  const world = { now: 0, issued: 0, outage: false };
  const acquire = async () => {
    if (world.outage) throw new DataverseError('unreachable', 'No sign-in service.');
    return { accessToken: `token ${++world.issued}`, expiresAt: world.now + 60 * MINUTE };
  };
  return { world, token: renewingToken(acquire, { now: () => world.now }) };
}

test('a token is kept, and renewed before it expires', async () => {
  const { world, token } = hourlyTokens();
  const at = (minutes) => ((world.now = minutes * MINUTE), token());
  assert.deepEqual([await at(0), await at(50), await at(58)], ['token 1', 'token 1', 'token 2']);
});

test('requests that are refused together, or late, share one renewal', async () => {
  const { token } = hourlyTokens();
  const first = await token();
  const renewed = [...(await Promise.all([token(first), token(first)])), await token(first)];
  assert.deepEqual(renewed, ['token 2', 'token 2', 'token 2']);
});

test('an outage of the sign-in service matters only once the token has expired', async () => {
  const { world, token } = hourlyTokens();
  await token();
  Object.assign(world, { outage: true, now: 58 * MINUTE });
  assert.equal(await token(), 'token 1');
  world.now = 60 * MINUTE;
  await assert.rejects(token(), { kind: 'unreachable' });
});
