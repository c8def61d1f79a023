const { join } = require('node:path');
const core = require('@vendure/core');
const email = require('@vendure/email-plugin');
const card = require('./card');

const STOREFRONT = 'http://storefront.test';
const templates = join(__dirname, '..', 'node_modules', '@vendure', 'email-plugin', 'templates');

module.exports = {
  apiOptions: { port: 3000 },
  authOptions: {
    tokenMethod: 'bearer',
    superadminCredentials: { identifier: 'owner', password: 'the-owners-password' },
  },
  dbConnectionOptions: { type: 'postgres', url: 'postgres://store:store-db-password@db/store' },
  paymentOptions: { paymentMethodHandlers: [card] },
  plugins: [
    core.DefaultJobQueuePlugin.init({ useDatabaseForBuffer: true }),
    core.DefaultSchedulerPlugin.init(),
    core.DefaultSearchPlugin.init({ indexStockStatus: true }),
    email.EmailPlugin.init({
      handlers: email.defaultEmailHandlers,
      templateLoader: new email.FileBasedTemplateLoader(templates),
      transport: { type: 'smtp', host: 'mail', port: 1025 },
      globalTemplateVars: {
        fromAddress: 'orders@store.test',
        verifyEmailAddressUrl: `${STOREFRONT}/verify`,
        passwordResetUrl: `${STOREFRONT}/reset`,
        changeEmailAddressUrl: `${STOREFRONT}/change-address`,
      },
    }),
  ],
};
