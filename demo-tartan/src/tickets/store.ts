import { Client, Pool } from 'pg';
import { setting } from '../service';
import { TIMEOUT_MS } from './http';

export interface Seat {
  seat: string;
  price: number;
  state: 'free' | 'reserved' | 'booked';
  holder: string | null;
  order: string | null;
}

export interface TicketOrder {
  id: string;
  seat: string;
  email: string;
  amount: number;
  currency: string;
  charge: string;
}

const SCHEMA = `
  create table if not exists orders (
    id text primary key, seat text not null, email text not null,
    amount integer not null, currency text not null, charge text not null
  );
  create table if not exists seats (
    seat text primary key, price integer not null, state text not null default 'free',
    holder text, "order" text references orders
  );
  insert into seats (seat, price) values ('A1', 10), ('A2', 10), ('B1', 8) on conflict do nothing`;

const connectionString = setting('DATABASE_URL');

// The embedded database is a single session, in which concurrent queries would interleave.
const pool = new Pool({
  connectionString,
  max: 1,
  idleTimeoutMillis: 0,
  query_timeout: TIMEOUT_MS,
});
pool.on('error', (error) => console.error(`The database connection failed: ${error.message}`));

export async function createTables(): Promise<void> {
  const client = new Client({ connectionString });
  await client.connect();
  await client.query(SCHEMA);
  await client.end();
}

export async function listSeats(): Promise<Seat[]> {
  return (await pool.query<Seat>('select * from seats order by seat')).rows;
}

export async function listOrders(): Promise<TicketOrder[]> {
  return (await pool.query<TicketOrder>('select * from orders')).rows;
}

export async function reserveSeat(seat: string, email: string): Promise<Seat | undefined> {
  const sql = `update seats set state = 'reserved', holder = $2
    where seat = $1 and state = 'free' returning *`;
  return (await pool.query<Seat>(sql, [seat, email])).rows[0];
}

export async function findReservation(seat: string, email: string): Promise<Seat | undefined> {
  const sql = `select * from seats where seat = $1 and holder = $2 and state = 'reserved'`;
  return (await pool.query<Seat>(sql, [seat, email])).rows[0];
}

export async function saveOrder(order: TicketOrder): Promise<void> {
  const { id, seat, email, amount, currency, charge } = order;
  const sql = 'insert into orders values ($1, $2, $3, $4, $5, $6)';
  await pool.query(sql, [id, seat, email, amount, currency, charge]);
}

export async function bookSeat({ id, seat }: TicketOrder): Promise<void> {
  await pool.query(`update seats set state = 'booked', "order" = $2 where seat = $1`, [seat, id]);
}

export async function resetStore(): Promise<void> {
  await pool.query(
    `update seats set state = 'free', holder = null, "order" = null; delete from orders`,
  );
}
