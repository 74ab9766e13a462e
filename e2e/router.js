// An Apollo router in front of Souk and a second subgraph, which has reviews.
import { ApolloGateway, IntrospectAndCompose, RemoteGraphQLDataSource } from '@apollo/gateway';
import { ApolloServer } from '@apollo/server';
import { ApolloServerPluginInlineTraceDisabled, ApolloServerPluginUsageReportingDisabled } from '@apollo/server/plugin/disabled';
import { startStandaloneServer } from '@apollo/server/standalone';
import { buildSubgraphSchema } from '@apollo/subgraph';
import { parse } from 'graphql';

// Otherwise the gateway probes cloud metadata addresses and reports to Apollo. Its constructor reads this.
for (const name of Object.keys(process.env)) {
  if (name.startsWith('APOLLO_')) delete process.env[name];
}
process.env.APOLLO_TELEMETRY_DISABLED = 'true';

// Its PageInfo, Money, Access and @auth have the names of Souk's own.
const typeDefs = parse(`
  extend schema @link(url: "https://specs.apollo.dev/federation/v2.4", import: ["@key", "@shareable"])
  directive @auth(role: Access) on FIELD_DEFINITION
  enum Access { PUBLIC STAFF }

  type Query { reviews(access: Access = PUBLIC): ReviewConnection! @auth(role: PUBLIC) }
  type ReviewConnection { nodes: [Review!]!  pageInfo: PageInfo! }
  type PageInfo @shareable { hasNextPage: Boolean!  hasPreviousPage: Boolean!  startCursor: String  endCursor: String }
  type Money @shareable { amount: Decimal!  currencyCode: String! }
  scalar Decimal

  type Review { stars: Int!  reward: Money  author: User  product: Product }
  type Product @key(fields: "sku") { sku: ID!  stars: Int }
  type User @key(fields: "id") { id: ID!  reviewCount: Int! }
`);

const reviews = [
  { stars: 5, author: { id: 'sample-shopper' }, product: { sku: 'coffee-espresso' } },
  { stars: 4, author: { id: 'sample-tea-lover' }, product: { sku: 'coffee-yirgacheffe' } },
  { stars: 1, author: { id: 'sample-tea-lover' }, product: { sku: 'discontinued' } },
];

const resolvers = {
  Query: { reviews: () => ({ nodes: reviews, pageInfo: { hasNextPage: false, hasPreviousPage: false } }) },
  Product: { stars: ({ sku }) => reviews.find((review) => review.product.sku === sku)?.stars },
  User: { reviewCount: ({ id }) => reviews.filter((review) => review.author.id === id).length },
};

async function serve(options) {
  const server = new ApolloServer({
    ...options,
    stopOnTerminationSignals: false,
    plugins: [ApolloServerPluginUsageReportingDisabled(), ApolloServerPluginInlineTraceDisabled()],
  });
  const { url } = await startStandaloneServer(server, {
    listen: { host: '127.0.0.1', port: 0 },
    context: async ({ req }) => ({ headers: req.headers }),
  });
  return { url, stop: () => server.stop() };
}

/** Composes the two subgraphs. `soukCalls` collects the operations that the router sends to Souk. */
export async function startRouter(soukURL) {
  const soukCalls = [];
  const second = await serve({ schema: buildSubgraphSchema({ typeDefs, resolvers }) });
  const gateway = new ApolloGateway({
    supergraphSdl: new IntrospectAndCompose({ subgraphs: [{ name: 'souk', url: soukURL }, { name: 'reviews', url: second.url }] }),
    buildService: ({ name, url }) => new RemoteGraphQLDataSource({
      url,
      willSendRequest({ request, context }) {
        if (name === 'souk') soukCalls.push(request.query);
        for (const header of ['authorization', 'souk-guest']) {
          if (context.headers?.[header]) request.http.headers.set(header, context.headers[header]);
        }
      },
    }),
  });
  const router = await serve({ gateway }).catch(async (error) => {
    await second.stop();
    throw error;
  });
  return { url: router.url, soukCalls, stop: () => router.stop().finally(second.stop) };
}
