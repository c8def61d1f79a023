import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { firstMail } from '../fakes/inbox.mjs';

const SERVER = 'http://127.0.0.1:22100';
const MAIL = 'http://127.0.0.1:22101';

/** One visitor's session. `mutate` sends one mutation, and asks for `fields` of its result. */
function session(api) {
  const headers = { 'content-type': 'application/json' };
  return async function mutate(name, call, fields, variables = {}) {
    const query = `mutation ${name} { result: ${call} { ${fields} ... on ErrorResult { errorCode message } } }`;
    const body = JSON.stringify({ query, variables });
    const response = await fetch(`${SERVER}/${api}`, { method: 'POST', headers, body });
    const token = response.headers.get('vendure-auth-token');
    if (token) headers.authorization = `Bearer ${token}`;
    const { data, errors } = await response.json();
    assert.ifError(errors?.[0].message ?? data.result.errorCode);
    return data.result;
  };
}

const newCustomer = () => ({
  emailAddress: `${randomUUID()}@customers.test`,
  firstName: 'Test',
  lastName: 'Customer',
});

const addTeapots = (shop) =>
  shop(
    'AddToCart',
    'addItemToOrder(productVariantId: 1, quantity: 2)',
    '... on Order { totalQuantity totalWithTax }',
  );

async function buyTeapots(customer) {
  const shop = session('shop-api');
  const state = '... on Order { id state }';
  await addTeapots(shop);
  await shop(
    'SetCustomer($customer: CreateCustomerInput!)',
    'setCustomerForOrder(input: $customer)',
    state,
    { customer },
  );
  await shop(
    'SetAddress',
    'setOrderShippingAddress(input: { streetLine1: "12 Elm Street", countryCode: "US" })',
    state,
  );
  await shop('ChooseShipping', 'setOrderShippingMethod(shippingMethodId: [1])', state);
  await shop('StartPayment', 'transitionOrderToState(state: "ArrangingPayment")', state);
  const order = await shop(
    'Pay',
    'addPaymentToOrder(input: { method: "card", metadata: { card: "test-visa" } })',
    '... on Order { code state totalWithTax lines { id } payments { id } }',
  );
  assert.equal(order.state, 'PaymentSettled');
  return order;
}

async function logInAsOwner() {
  const admin = session('admin-api');
  await admin(
    'LogIn',
    'login(username: "owner", password: "the-owners-password")',
    '... on CurrentUser { id }',
  );
  return admin;
}

test('a customer signs up and follows the link in the mail', async () => {
  const shop = session('shop-api');
  const customer = { ...newCustomer(), password: 'a-customers-password' };
  await shop(
    'SignUp($customer: RegisterCustomerInput!)',
    'registerCustomerAccount(input: $customer)',
    '... on Success { success }',
    { customer },
  );
  const { body } = await firstMail(MAIL, customer.emailAddress);
  const [, token] = /verify\?token=([^"]+)"/.exec(body.replaceAll('&#x3D;', '='));
  const user = await shop(
    'Verify($token: String!)',
    'verifyCustomerAccount(token: $token)',
    '... on CurrentUser { identifier }',
    { token },
  );
  assert.equal(user.identifier, customer.emailAddress);
});

test('the cart adds tax', async () => {
  assert.deepEqual(await addTeapots(session('shop-api')), { totalQuantity: 2, totalWithTax: 3300 });
});

test('a guest pays and gets a confirmation', async () => {
  const customer = newCustomer();
  const order = await buyTeapots(customer);
  const { subject } = await firstMail(MAIL, customer.emailAddress);
  assert.ok(subject.includes(order.code), subject);
});

test('the owner ships an order', async () => {
  const order = await buyTeapots(newCustomer());
  const admin = await logInAsOwner();
  const parcel = {
    lines: [{ orderLineId: order.lines[0].id, quantity: 2 }],
    handler: {
      code: 'manual-fulfillment',
      arguments: [
        { name: 'method', value: 'Ground' },
        { name: 'trackingCode', value: 'GR-1001' },
      ],
    },
  };
  const { id } = await admin(
    'Pack($parcel: FulfillOrderInput!)',
    'addFulfillmentToOrder(input: $parcel)',
    '... on Fulfillment { id }',
    { parcel },
  );
  const shipped = await admin(
    'Ship($id: ID!)',
    'transitionFulfillmentToState(id: $id, state: "Shipped")',
    '... on Fulfillment { state }',
    { id },
  );
  assert.equal(shipped.state, 'Shipped');
});

test('the owner refunds an order', async () => {
  const { payments, totalWithTax: amount } = await buyTeapots(newCustomer());
  const admin = await logInAsOwner();
  const refund = await admin(
    'Refund($refund: RefundOrderInput!)',
    'refundOrder(input: $refund)',
    '... on Refund { state total }',
    { refund: { paymentId: payments[0].id, amount, shipping: 0, adjustment: 0, lines: [] } },
  );
  assert.deepEqual(refund, { state: 'Settled', total: amount });
});
