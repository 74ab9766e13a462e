import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { serverAudits } from 'graphql-http';

import { startSouk } from './souk.js';

describe("graphql-http's audits", () => {
  let souk;
  before(async () => (souk = await startSouk('serve')));
  after(() => souk?.stop());

  const audits = serverAudits({ url: () => souk.url });
  test('are 61', () => assert.equal(audits.length, 61));
  for (const audit of audits) {
    test(`${audit.id} ${audit.name}`, async () => {
      const { status, reason } = await audit.fn();
      assert.equal(status, 'ok', reason);
    });
  }
});
