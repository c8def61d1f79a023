import { newId } from '../id';
import { sendMail, sendText } from './messages';
import { takePayment } from './payment';
import { bookSeat, findReservation, saveOrder, type TicketOrder } from './store';

const CURRENCY = 'USD';

export interface Basket {
  seat: string;
  email: string;
  phone: string;
}

export async function checkout(basket: Basket): Promise<{ status: number; body: object }> {
  const { seat, email, phone } = basket;
  const reservation = await findReservation(seat, email);
  if (!reservation) return { status: 409, body: { error: 'Reserve the seat first.' } };

  const amount = reservation.price;
  const charge = await takePayment(amount, CURRENCY).catch(logFailure('The payment'));
  if (!charge) return { status: 502, body: { error: 'The payment failed.' } };

  const order = { id: newId('ord'), seat, email, amount, currency: CURRENCY, charge };
  await saveOrder(order);
  await bookSeat(order);
  await notify(order, phone);
  return { status: 201, body: { order: order.id, seat, amount, currency: CURRENCY } };
}

async function notify({ seat, email, amount }: TicketOrder, phone: string): Promise<void> {
  const booked = `Seat ${seat} is yours.`;
  await sendMail(email, 'Booking confirmed', booked).catch(logFailure('The confirmation mail'));
  await sendMail(email, 'Receipt', `You paid $${amount}.`).catch(logFailure('The receipt mail'));
  await sendText(phone, booked).catch(logFailure('The text'));
}

function logFailure(what: string): (error: Error) => void {
  return (error) => console.error(`${what} failed: ${error.message}`);
}
