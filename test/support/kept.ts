/** A record without the exact request, which the controller compares in memory and never stores. */
export const kept = (record) => ({ ...record, exactRequest: undefined });
