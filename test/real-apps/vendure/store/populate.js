// Creates the tables and a shop with one product, unless the database has them already.
const { join } = require('node:path');
const { bootstrap } = require('@vendure/core');
const { populate } = require('@vendure/core/cli');
const { Client } = require('pg');
const config = require('./config');

const SHOP = {
  defaultLanguage: 'en',
  defaultZone: 'Americas',
  countries: [{ code: 'US', name: 'United States', zone: 'Americas' }],
  taxRates: [{ name: 'Standard Tax', percentage: 10 }],
  shippingMethods: [{ name: 'Ground', price: 450 }],
  paymentMethods: [{ name: 'Card', handler: { code: 'card', arguments: [] } }],
  collections: [],
};

async function hasTables() {
  const client = new Client(config.dbConnectionOptions.url);
  await client.connect();
  const { rowCount } = await client.query("SELECT FROM pg_tables WHERE schemaname = 'public'");
  await client.end();
  return rowCount > 0;
}

async function main() {
  if (await hasTables()) return;
  const dbConnectionOptions = { ...config.dbConnectionOptions, synchronize: true };
  const start = () => bootstrap({ ...config, dbConnectionOptions });
  const app = await populate(start, SHOP, join(__dirname, 'catalogue.csv'));
  await app.close();
}

main().then(() => process.exit());
