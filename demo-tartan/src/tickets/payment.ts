import { setting } from '../service';
import { call } from './http';

const intents = `${setting('PAY_URL')}/payment_intents`;

interface Intent {
  id: string;
  status: 'unpaid' | 'paid';
  charge: string;
}

/** Charges the customer and returns the charge's id. Throws if the payment failed. */
export async function takePayment(amount: number, currency: string): Promise<string> {
  const { id } = await call<Intent>('POST', intents, { amount, currency });
  const intent = await call<Intent>('POST', `${intents}/${id}/confirm`);
  return intent.charge;
}
