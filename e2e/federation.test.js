import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { startRouter } from './router.js';
import { demoUser, post, startSouk } from './souk.js';

describe('behind an Apollo router', () => {
  let souk, router, shopper;
  before(async () => {
    souk = await startSouk('demo');
    router = await startRouter(souk.url);
    shopper = { headers: { authorization: await souk.user(demoUser) } };
  });
  after(async () => {
    await router?.stop();
    await souk?.stop();
  });

  const codes = (answer) => answer.errors?.map((error) => error.extensions.code);

  test("another subgraph's products are filled in by one call", async () => {
    router.soukCalls.length = 0;
    const answer = await post(router.url, '{ reviews { pageInfo { hasNextPage } nodes { stars product { listPrice { amount } } } } }');
    assert.deepEqual(answer.data.reviews, {
      pageInfo: { hasNextPage: false },
      nodes: [
        { stars: 5, product: { listPrice: { amount: '36.00' } } },
        { stars: 4, product: { listPrice: { amount: '18.00' } } },
        { stars: 1, product: null },
      ],
    });
    assert.equal(router.soukCalls.length, 1);
  });

  test("Souk's users and products gain the other subgraph's fields", async () => {
    const answer = await post(router.url, '{ viewer { displayName reviewCount } product(sku: "coffee-espresso") { available stars } }', shopper);
    assert.deepEqual(answer, { data: { viewer: { displayName: 'Sample Shopper', reviewCount: 1 }, product: { available: true, stars: 5 } } });
  });

  test('a user sees every name, and only their own cart', async () => {
    const answer = await post(router.url, '{ reviews { nodes { author { displayName cart { lineCount } } } } }', shopper);
    const [own, other] = answer.data.reviews.nodes.map((review) => review.author);
    assert.ok(own.cart.lineCount > 0);
    assert.deepEqual(other, { displayName: 'Sample Tea Lover', cart: null });
    assert.deepEqual(codes(answer), ['FORBIDDEN', 'FORBIDDEN']);
  });

  test('nobody looks users up without a token', async () => {
    const answer = await post(router.url, '{ reviews { nodes { stars author { displayName } } } }');
    assert.deepEqual(answer.data.reviews.nodes[0], { stars: 5, author: { displayName: null } });
    assert.deepEqual(codes(answer), Array(3).fill('UNAUTHENTICATED'));
  });

  test("a guest's mutation reaches both subgraphs", async () => {
    const add = 'mutation { addCartLines(input: {lines: {sku: "coffee-espresso"}}) { cart { lines { quantity product { stars } } } } }';
    const answer = await post(router.url, add, { headers: { 'souk-guest': crypto.randomUUID() } });
    assert.deepEqual(answer, { data: { addCartLines: { cart: { lines: [{ quantity: 1, product: { stars: 5 } }] } } } });
  });
});
