// A correct app, whose test begins by deleting what the run before it left.
const { randomUUID } = require('node:crypto');

exports.observations = { Loan: { http: '${HECKLER_URL_SHOP}/loans' } };
exports.services = {
  shelves: () => ({ 'GET /copy': () => ({ title: 'Moby-Dick' }) }),
  members: () => ({ 'GET /standing': () => ({ weeks: 3 }) }),
  shop({ call }) {
    const loans = [];
    return {
      async 'POST /loans'() {
        const copy = await call('shelves', 'GET /copy');
        const loan = { id: randomUUID(), ...copy, ...(await call('members', 'GET /standing')) };
        loans.push(loan);
        return loan;
      },
      'GET /loans': () => loans,
      'DELETE /loans': () => void loans.splice(0),
    };
  },
};
exports.tests = {
  async 'borrows a book'({ customer, staff }) {
    await staff('DELETE /loans');
    await customer('POST /loans');
  },
};
