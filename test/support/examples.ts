/** The bugs that each example's BUGS.md lists, as the harm and a fault that must show them. */
const PLANTED = {
  storefront: {
    'A payment has no order': ['half-done', /^web insert orders$/],
    'A paid order is never shipped': ['silent-loss', /^web queue the job orders.fulfil$/],
    'An order is shipped twice': ['doubled', /^worker (POST .shipments|update orders)$/],
    'Loyalty points are lost': ['silent-loss', /^worker update users$/],
    'A failed refund is recorded as made': ['silent-loss', /^worker POST .refunds$/],
  },
  subscriptions: {
    'An invoice is charged twice': ['doubled', /^worker UPDATE invoices/],
    'A subscription is never activated': ['silent-loss', /^web queue the job .*collect_invoice$/],
    'A repeated webhook adds credits twice': ['doubled', /^stripe POST .webhooks.stripe$/],
    'A promo code is used up without its credits': ['half-done', /^web UPDATE users/],
    'A cancellation loses its refund': ['half-done', /^web (POST .v1.refunds|UPDATE invoices)/],
  },
};

/** Those that none of a run's first eight questions shows. */
export function missedBugs(example, { questions, executions }) {
  const faults = new Map(executions.map(({ id, faults: [fault] }) => [id, fault]));
  const shows = (question, [harm, pattern]) =>
    question.harm === harm &&
    question.executions.some((id) =>
      pattern.test(`${faults.get(id).from} ${faults.get(id).operation}`),
    );
  return Object.entries(PLANTED[example])
    .filter(([, sign]) => !questions.slice(0, 8).some((question) => shows(question, sign)))
    .map(([bug]) => bug);
}
