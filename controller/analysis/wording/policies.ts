import type { Harm } from '../../model/difference';

/** Every outcome of a harm. Each completes "it may happen that ...". */
export const HARM_MEANINGS: Record<Harm, string> = {
  doubled: 'a write takes effect more often than it should',
  race: 'two requests at once end as neither order of them does',
  'half-done': 'the customer gets an error or nothing, yet an effect of the request remains',
  'silent-loss': 'the customer gets a success, yet an effect is missing',
  'not-healed': 'the app stays broken once the fault is over',
  crash: 'a service dies',
  unknown: 'something is written where Heckler cannot look, or cannot be compared',
  hang: 'the customer is left waiting',
  'wrong-reply': 'the customer gets a success with other content, or an effect has other values',
  'clean-failure': 'the customer gets an error, and nothing is left behind',
  'internal-only': 'only records that no customer was seen to meet differ',
};
