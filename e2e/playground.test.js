import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, before, describe, test } from 'node:test';

import { chromium } from 'playwright-core';

import { demoUser, post, startSouk } from './souk.js';

const executablePath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium')).find(existsSync);
// These keep the browser from calling anything but the gateway.
const args = ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-component-update', '--disable-sync'];

describe('the playground in Chromium', () => {
  let souk, browser, page, tabs, authorization;
  const problems = [];
  before(async () => {
    assert.ok(executablePath, 'chromium must be on PATH');
    souk = await startSouk('demo');
    authorization = await souk.user(demoUser);
    browser = await chromium.launch({ executablePath, args });
    page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    page.on('request', (request) => request.url().startsWith(souk.origin) || problems.push(`asked for ${request.url()}`));
    await page.goto(`${souk.origin}/#token=${authorization.replace('Bearer ', '')}`);
    tabs = JSON.parse(await page.locator('#tabs').textContent());
  });
  after(async () => {
    await browser?.close();
    await souk?.stop();
  });

  const pressRun = () => page.locator('.graphiql-execute-button').click();

  async function open(index) {
    await page.getByRole('tab').nth(index).locator('.graphiql-tab-button').dispatchEvent('click');
    await page.waitForFunction((query) => document.querySelector('.graphiql-query-editor .CodeMirror')?.CodeMirror.getValue() === query, tabs[index].query);
  }

  /** Waits for the result pane to hold the text, and returns all that it shows. */
  async function shown(text) {
    const found = await page.waitForFunction((wanted) => {
      const value = document.querySelector('.result-window .CodeMirror')?.CodeMirror.getValue();
      return value?.includes(wanted) && value;
    }, text);
    return JSON.parse(await found.jsonValue());
  }

  test('the link signs in, and its token leaves the address bar', async () => {
    await page.locator('#subject', { hasText: demoUser }).waitFor();
    assert.equal(page.url(), `${souk.origin}/`);
  });

  test('every tab runs', async () => {
    for (const [index, { name, query }] of tabs.entries()) {
      await open(index);
      await pressRun();
      const { data, errors } = await shown('{');
      assert.equal(errors, undefined, name);
      for (const [field, value] of Object.entries(data)) {
        assert.ok(query.includes(field) && value !== null && !value.userErrors?.length, `${name}: ${field} is ${JSON.stringify(value)}`);
      }
    }
    assert.deepEqual(problems, []);
  });

  test('the live cart shows a change, until its token is revoked', async () => {
    await open(0);
    await open(tabs.findIndex(({ name }) => name === 'live-cart'));
    await pressRun();
    const change = (mutation) => post(souk.url, `mutation { ${mutation}(input: {}) { userErrors { code } } }`, { headers: { authorization } });
    await change('clearCart');
    await shown('"totalQuantity": 0');

    const left = page.waitForEvent('requestfailed');
    await pressRun(); // which is now the stop button
    await left;

    const subscribed = page.waitForResponse(souk.url);
    await pressRun();
    await subscribed;
    await change('revokeTokens');
    await page.locator('#reason', { hasText: 'expired' }).waitFor();
  });
});
