// Each real client, behind one interface: `run(query)` yields results until the operation ends.
import { createHash } from 'node:crypto';
import { EventEmitter, on } from 'node:events';

import { ApolloClient, ApolloLink, HttpLink, InMemoryCache, gql } from '@apollo/client';
import { PersistedQueryLink } from '@apollo/client/link/persisted-queries';
import { GraphQLWsLink } from '@apollo/client/link/subscriptions';
import { Client as UrqlClient, fetchExchange } from '@urql/core';
import { createClient as createSSEClient } from 'graphql-sse';
import { createClient as createWSClient } from 'graphql-ws';
import WebSocket from 'ws';

// Apollo Client reads the global, which Node has only from version 22.
globalThis.WebSocket ??= WebSocket;

/** Yields what `start` passes to an observer, and calls the function that it returned when the reader leaves. */
async function* observed(start) {
  const emitter = new EventEmitter();
  const results = on(emitter, 'next', { close: ['complete'] });
  const stop = start({
    next: (result) => emitter.emit('next', result),
    error: (error) => emitter.emit('error', error),
    complete: () => emitter.emit('complete'),
  });
  try {
    for await (const [result] of results) yield result;
  } finally {
    stop();
  }
}

export const socketTo = (url, headers, options) =>
  createWSClient({ url: url.replace('http', 'ws'), connectionParams: headers, ...options });

export const eventsFrom = (url, headers, options) => createSSEClient({ url, headers, ...options });

/** A link that sends hashes, and queries by GET. */
export function persistedLink(uri, options) {
  const sha256 = (query) => createHash('sha256').update(query).digest('hex');
  return ApolloLink.from([new PersistedQueryLink({ sha256, useGETForHashedQueries: true }), new HttpLink({ uri, ...options })]);
}

export function apollo(link) {
  const client = new ApolloClient({ link, cache: new InMemoryCache() });
  const plain = ({ data, error }) => ({ data, errors: error && (error.errors ?? [error]) });
  return async function* run(text) {
    const options = { errorPolicy: 'all', fetchPolicy: 'no-cache' };
    if (text.startsWith('subscription')) {
      const results = observed((observer) => {
        const subscription = client.subscribe({ query: gql(text), ...options }).subscribe(observer);
        return () => subscription.unsubscribe();
      });
      for await (const result of results) yield plain(result);
    } else if (text.startsWith('mutation')) {
      yield plain(await client.mutate({ mutation: gql(text), ...options }));
    } else {
      yield plain(await client.query({ query: gql(text), ...options }));
    }
  };
}

function urql(url, headers) {
  const client = new UrqlClient({ url, exchanges: [fetchExchange], fetchOptions: { headers }, fetchSubscriptions: true });
  return async function* run(text) {
    const results = observed(({ next }) => client[text.split(' ')[0]](text, {}).subscribe(next).unsubscribe);
    for await (const { data, error } of results) yield { data, errors: error && (error.networkError ? [error] : error.graphQLErrors) };
  };
}

function iterating(client) {
  return async function* run(query) {
    try {
      yield* client.iterate({ query });
    } catch (errors) {
      if (!Array.isArray(errors)) throw errors;
      yield { errors };
    }
  };
}

export const clients = {
  'graphql-ws': (url, headers) => iterating(socketTo(url, headers)),
  'graphql-sse': (url, headers) => iterating(eventsFrom(url, headers)),
  'Apollo Client over HTTP and multipart': (uri, headers) => apollo(new HttpLink({ uri, headers })),
  'Apollo Client with persisted queries': (url, headers) => apollo(persistedLink(url, { headers })),
  'Apollo Client over graphql-ws': (url, headers) => apollo(new GraphQLWsLink(socketTo(url, headers))),
  urql,
};

/** Returns an operation's first result, and leaves it. */
export async function first(results) {
  for await (const result of results) return result;
  throw new Error('the operation ended without a result');
}
