import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { apollo, clients, eventsFrom, first, persistedLink, socketTo } from './clients.js';
import { post, startSouk } from './souk.js';

// Below the 20 seconds after which a subscription may read again by itself.
const timeout = 15_000;

const watchCart = 'subscription { cartChanged { totalQuantity } }';
const addLine = 'mutation { addCartLines(input: {lines: {sku: "coffee-espresso"}}) { cart { totalQuantity } } }';

const codes = (result) => result.errors?.map((error) => error.extensions?.code ?? error.message);

async function nextQuantity(events) {
  const { value } = await events.next();
  assert.equal(codes(value), undefined);
  return value.data.cartChanged.totalQuantity;
}

describe('real clients', () => {
  let souk;
  before(async () => (souk = await startSouk('demo')));
  after(() => souk?.stop());

  for (const [name, connect] of Object.entries(clients)) {
    test(`${name} reads, writes and subscribes`, { timeout }, async () => {
      const run = connect(souk.url, { authorization: await souk.user(name) });
      assert.equal((await first(run('query { viewer { id } }'))).data.viewer.id, name);

      const events = run(watchCart);
      assert.equal(await nextQuantity(events), 0);
      for (const quantity of [1, 2, 3]) {
        assert.equal((await first(run(addLine))).data.addCartLines.cart.totalQuantity, quantity);
        assert.equal(await nextQuantity(events), quantity);
      }
      await events.return();
    });

    test(`${name} shows errors by their code`, { timeout }, async () => {
      const run = connect(souk.url, { 'souk-guest': crypto.randomUUID() });
      assert.deepEqual(codes(await first(run('query { user(id: "ada") { id } }'))), ['UNAUTHENTICATED']);
      assert.deepEqual(codes(await first(run('subscription { cartChanged(userId: "ada") { id } }'))), ['FORBIDDEN']);
      assert.deepEqual(codes(await first(run('subscription { cartChanged { nothing } }'))), ['GRAPHQL_VALIDATION_FAILED']);
    });
  }

  test('Apollo Client sends a query once, and then only its hash', { timeout }, async () => {
    const sent = [];
    const recording = (url, options) => {
      sent.push([options.method, `${url}${options.body}`.includes('currencyCode')]);
      return fetch(url, options);
    };
    const run = apollo(persistedLink(souk.url, { fetch: recording }));
    for (let i = 0; i < 2; i++) {
      assert.equal((await first(run('query { shop { currencyCode } }'))).data.shop.currencyCode, 'USD');
    }
    assert.deepEqual(sent, [['GET', false], ['POST', true], ['GET', false]]);
  });

  for (const [name, connect] of Object.entries({ 'graphql-ws': socketTo, 'graphql-sse': eventsFrom })) {
    test(`${name} carries on with a fresh token when the old one is revoked`, { timeout }, async () => {
      const user = `${name}-returning`;
      let authorization;
      const signIn = async () => ({ authorization: (authorization = await souk.user(user)) });
      const events = connect(souk.url, signIn).iterate({ query: watchCart });
      assert.equal(await nextQuantity(events), 0);

      // Both wait over a second before they reconnect, so the new token is not one of those revoked.
      await post(souk.url, `${addLine.slice(0, -1)} revokeTokens(input: {}) { user { id } } }`, { headers: { authorization } });
      const revoked = authorization;
      for await (const { data } of events) {
        if (authorization !== revoked) return assert.equal(data.cartChanged.totalQuantity, 1);
      }
      assert.fail('the subscription ended');
    });
  }
});

test('a shutdown tells every client to connect again', async () => {
  const souk = await startSouk('serve');
  const headers = { authorization: await souk.user('ada') };
  const socket = socketTo(souk.url, headers, { retryAttempts: 0 }).iterate({ query: watchCart });
  const overHTTP = ['graphql-sse', 'urql', 'Apollo Client over HTTP and multipart'].map((name) => clients[name](souk.url, headers)(watchCart));
  for (const events of [socket, ...overHTTP]) assert.equal(await nextQuantity(events), 0);

  await souk.stop();
  await assert.rejects(socket.next(), { code: 1001 });
  for (const events of overHTTP) assert.deepEqual(codes(await first(events)), ['UNAVAILABLE']);
});
