import assert from 'node:assert/strict';
import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { after, before, describe, test } from 'node:test';

import { post, startSouk } from './souk.js';

const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const realm = { iss: 'https://id.shop.example/', aud: 'souk' };

function fromProvider(claims) {
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const signed = `${encode({ alg: 'RS256', kid: 'k1' })}.${encode({ ...realm, exp: Math.floor(Date.now() / 1000) + 3600, ...claims })}`;
  return { headers: { authorization: `Bearer ${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}` } };
}

async function shopSystems(request, response) {
  if (request.url === '/keys') {
    return response.end(JSON.stringify({ keys: [{ ...publicKey.export({ format: 'jwk' }), kid: 'k1' }] }));
  }
  if (request.headers.authorization !== 'Bearer for-the-catalog') return response.writeHead(401).end();
  const { skus } = await json(request);
  response.end(JSON.stringify({ products: skus.map((sku) => ({ sku, supplierId: 's1', title: sku, listPrice: 4.5 })) }));
}

describe("with the shop's own identity provider and product service", () => {
  const systems = createServer(shopSystems);
  let souk;
  before(async () => {
    await once(systems.listen(0, '127.0.0.1'), 'listening');
    const origin = `http://127.0.0.1:${systems.address().port}`;
    souk = await startSouk('serve', {
      SOUK_JWKS_URL: `${origin}/keys`,
      SOUK_JWT_ISSUER: realm.iss,
      SOUK_JWT_AUDIENCE: realm.aud,
      SOUK_CATALOG_URL: `${origin}/products`,
      SOUK_CATALOG_TOKEN: 'for-the-catalog',
      SOUK_CATALOG_TIMEOUT: '30s',
    });
  });
  after(async () => {
    systems.close();
    await souk?.stop();
  });

  test("the provider's user buys the service's product", async () => {
    const add = 'mutation { addCartLines(input: {lines: {sku: "tea", quantity: 2}}) { cart { subtotal { amount } } } }';
    assert.deepEqual(await post(souk.url, add, fromProvider({ sub: 'ada' })), { data: { addCartLines: { cart: { subtotal: { amount: '9.00' } } } } });
  });

  test('a token for another application is refused', async () => {
    const answer = await post(souk.url, '{ viewer { id } }', fromProvider({ sub: 'ada', aud: 'another' }));
    assert.match(answer.errors[0].message, /audience/);
  });

  test("a service from souk token revokes the provider's tokens", async () => {
    const headers = { authorization: await souk.service() };
    await post(souk.url, 'mutation { revokeTokens(input: {userId: "bo"}) { user { id } } }', { headers });
    const answer = await post(souk.url, '{ viewer { id } }', fromProvider({ sub: 'bo' }));
    assert.match(answer.errors[0].message, /revoked/);
  });
});

test('a bad setting stops the start, and names itself', async () => {
  await assert.rejects(startSouk('serve', { SOUK_CATALOG_CACHE_TIME: '30' }), /SOUK_CATALOG_CACHE_TIME must be a positive duration/);
  await assert.rejects(startSouk('serve', { SOUK_CATALOG_URL: 'products' }), /SOUK_CATALOG_URL must be an http or https URL/);
});
